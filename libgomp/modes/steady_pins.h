// Drivers refuse a copy that crosses the edge of a pin. So copies are split there, and the modes
// move no edge meanwhile. This lock is taken before any Mutex.
#pragma once

#include <pthread.h>

#include "libgomp/support/hold.h"

namespace ompmem::modes {

inline constexpr pthread_rwlock_t kFreeLock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
inline constinit pthread_rwlock_t copies_lock = kFreeLock;

// While one lives, no pin of a mode begins, and none ends but that of a freed block.
class [[nodiscard]] SteadyPins {
 public:
  SteadyPins() { pthread_rwlock_rdlock(&copies_lock); }
  SteadyPins(const SteadyPins&) = delete;
  ~SteadyPins() { pthread_rwlock_unlock(&copies_lock); }

 private:
  Hold hold_{Hold::kTurn};
};

class [[nodiscard]] NoCopies {
 public:
  NoCopies() { pthread_rwlock_wrlock(&copies_lock); }
  NoCopies(const NoCopies&) = delete;
  ~NoCopies() { pthread_rwlock_unlock(&copies_lock); }

 private:
  Hold hold_{Hold::kTurn};
};

}  // namespace ompmem::modes
