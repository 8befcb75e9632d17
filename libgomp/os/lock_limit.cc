#include "libgomp/os/lock_limit.h"

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "libgomp/os/kernel_file.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/shelter.h"

namespace ompmem::os {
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

OMPMEM_SHELTERED_FRAMES

size_t locked_by_process() {
  return sheltered(
      [] { return KernelFile("/proc/self/status").number("VmLck:").value_or(0) * kKiB; });
}

}  // namespace ompmem::os
