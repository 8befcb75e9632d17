#include "libgomp/os/lock_limit.h"

#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "libgomp/os/kernel_file.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/process.h"
#include "libgomp/support/shelter.h"

namespace ompmem::os {
namespace {

constinit std::atomic<bool> limit_was_enforced{false};

size_t soft_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return limit.rlim_cur;
}

bool limits_address_space() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool may_exceed_limit() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
  return syscall(SYS_capget, &header, sets) == 0 &&
         (sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK)) != 0;
}

// Whether a mapping cannot be cut in three, as a lock on its middle would.
bool has_too_many_mappings() {
  const size_t page = system_page_size();
  void* probe =
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (probe == MAP_FAILED) return errno == ENOMEM && !limits_address_space();
  const bool is_full = mprotect(static_cast<char*>(probe) + page, page, PROT_READ) != 0;
  munmap(probe, 3 * page);
  return is_full;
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

// The kernel says ENOMEM both for the limit and for a mapping that it cannot split.
Cause why_lock_failed(size_t wanted, int error_number) {
  if (error_number == EAGAIN) return Cause::kMachine;
  if (error_number == ENOMEM && has_too_many_mappings()) return Cause::kMappings;
  if (!limit_was_enforced && wanted > soft_limit() && proven_lock_limit() != kUnlimited)
    limit_was_enforced = true;
  return Cause::kLockLimit;
}

bool lock_is_hopeless(size_t wanted) { return limit_was_enforced && wanted > soft_limit(); }

OMPMEM_SHELTERED_FRAMES

size_t locked_by_process() {
  return sheltered(
      [] { return KernelFile("/proc/self/status").number("VmLck:").value_or(0) * kKiB; });
}

}  // namespace ompmem::os
