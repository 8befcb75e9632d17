#pragma once

#include <pthread.h>

namespace ompmem {

// Our frames have no clean-up code, so a cancelled thread would keep its locks.
class [[nodiscard]] NoCancellation {
 public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_); }
  NoCancellation(const NoCancellation&) = delete;
  ~NoCancellation() { pthread_setcancelstate(state_, nullptr); }

 private:
  int state_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace ompmem
