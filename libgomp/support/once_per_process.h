#pragma once

#include <unistd.h>

#include <atomic>

namespace ompmem {

// For a notice that each process gives once, a forked child included.
class OncePerProcess {
 public:
  bool is_first() {
    const pid_t self = getpid();
    return last_.exchange(self) != self;
  }

 private:
  std::atomic<pid_t> last_{0};
};

}  // namespace ompmem
