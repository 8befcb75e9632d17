// The little that the pool needs from the operating system.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>

namespace ompmem {

enum class ForkPhase { kBefore, kInParent, kInChild };

// What every lock does around fork: held across it, so that the child sees no half-made change.
template <class Lockable>
void hold_across_fork(Lockable& lockable, ForkPhase phase) {
  if (phase == ForkPhase::kBefore)
    lockable.lock();
  else
    lockable.unlock();
}

// Makes every running thread of the process execute a full memory barrier, so that their own
// code needs none. False where the kernel does not offer that.
bool barrier_on_all_threads();
bool has_barrier();

// Lets other threads run for a moment, whatever their priority.
void nap();

using Milliseconds = int64_t;
Milliseconds coarse_now();  // Never 0.

size_t system_page_size();

// Whether the aligned word there can be read without a fault.
bool is_readable(const void* address);

class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

}  // namespace ompmem
