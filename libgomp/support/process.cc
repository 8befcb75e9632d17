#include "libgomp/support/process.h"

#include <fcntl.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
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

// The kernel lists a main thread that has ended as a zombie, until the process does.
bool is_last_thread() {
  char text[512] = "";
  const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  syscall(SYS_read, file, text, sizeof text - 1);
  syscall(SYS_close, file);
  const char* field = strrchr(text, ')');
  if (!field || strncmp(field, ") Z", 3) != 0) return false;
  constexpr int kThreadsField = 18;  // After the name.
  for (int i = 0; field && i < kThreadsField; ++i) field = strchr(field + 1, ' ');
  return field && strncmp(field, " 2 ", 3) == 0;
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
