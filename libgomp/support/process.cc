#include "libgomp/support/process.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <ctime>

namespace ompmem {

bool barrier_on_all_threads() {
  const KeepErrno keep;
  const auto membarrier = [](int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; };
  // Registering takes milliseconds, so it waits until the kernel asks for it.
  return membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ||
         (membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
          membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
}

bool has_barrier() {
  static constinit std::atomic<int> known{-1};
  if (known.load(std::memory_order_relaxed) < 0) {
    const KeepErrno keep;
    const long commands = syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 0, 0);
    known = commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
  }
  return known.load(std::memory_order_relaxed) != 0;
}

void nap() {
  const KeepErrno keep;
  const timespec moment{.tv_sec = 0, .tv_nsec = 20'000};
  syscall(SYS_nanosleep, &moment, nullptr);
}

Milliseconds coarse_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return 1 + now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

bool is_readable(const void* address) {
  // The kernel copies the mask in before it rejects the operation, and then does nothing.
  constexpr int kNoSuchOperation = -1;
  const KeepErrno keep;
  return syscall(SYS_rt_sigprocmask, kNoSuchOperation, address, nullptr, sizeof(uint64_t)) == 0 ||
         errno != EFAULT;
}

size_t system_page_size() { return static_cast<size_t>(getpagesize()); }

}  // namespace ompmem
