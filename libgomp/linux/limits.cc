#include "libgomp/linux/limits.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "libgomp/support/bits.h"

namespace ompmem::backend {
namespace {

constinit std::atomic<bool> limit_was_enforced{false};

size_t soft_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return limit.rlim_cur;
}

bool may_exceed_limit() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
  return syscall(SYS_capget, &header, sets) == 0 &&
         (sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0;
}

}  // namespace

size_t lock_limit() {
  const size_t limit = soft_limit();
  return limit == kUnlimited || (!limit_was_enforced && may_exceed_limit()) ? kUnlimited : limit;
}

size_t proven_lock_limit() {
  const size_t limit = soft_limit();
  if (limit == kUnlimited || lock_limit() != kUnlimited) return limit;
  // Locking on fault costs nothing for pages that cannot be touched.
  const size_t beyond = limit + kMiB;
  void* probe =
      mmap(nullptr, beyond, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (probe == MAP_FAILED) return kUnlimited;
  const bool bound = syscall(SYS_mlock2, probe, beyond, MLOCK_ONFAULT) != 0;
  munmap(probe, beyond);
  return bound ? limit : kUnlimited;
}

void note_lock_refusal(size_t wanted) {
  if (wanted > soft_limit()) limit_was_enforced = true;
}

bool lock_is_hopeless(size_t wanted) { return limit_was_enforced && wanted > soft_limit(); }

size_t locked_by_process() {
  // System calls, since the library's wrappers are cancellation points.
  const long file = syscall(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  char status[4096] = {};
  syscall(SYS_read, file, status, sizeof status - 1);
  syscall(SYS_close, file);
  constexpr char kField[] = "VmLck:";
  const char* field = strstr(status, kField);
  return field ? strtoull(field + strlen(kField), nullptr, 10) * kKiB : 0;
}

size_t physical_memory() {
  struct sysinfo info {};
  return sysinfo(&info) == 0 ? size_t{info.totalram} * info.mem_unit : 0;
}

}  // namespace ompmem::backend
