// The expiry thread's turn, which exit must wait for: a driver's own exit handler comes next.
#pragma once

#include <atomic>

#include "libgomp/support/hold.h"
#include "libgomp/support/process.h"

namespace ompmem {

class BackgroundWork {
 public:
  // Returns what `work` does, or false once the program is exiting.
  template <class Work>
  static bool run(Work work) {
    is_at_work_ = true;
    const bool result = !is_exiting_ && work();
    is_at_work_ = false;
    return result;
  }

  // The work may be waiting for a kernel, or for what a signal handler has interrupted.
  static void stop() {
    constexpr Milliseconds kPatience = 2000;
    if (is_exiting_.exchange(true) || Hold::any()) return;
    for (const Milliseconds end = coarse_now() + kPatience; is_at_work_ && coarse_now() < end;)
      nap();
  }

  static bool is_stopped() { return is_exiting_; }
  static void forget_in_child() { is_at_work_ = false; }

 private:
  static inline constinit std::atomic<bool> is_at_work_{false};
  static inline constinit std::atomic<bool> is_exiting_{false};
};

}  // namespace ompmem
