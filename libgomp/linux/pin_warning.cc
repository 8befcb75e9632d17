#include "libgomp/linux/pin_warning.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "libgomp/linux/allocator.h"
#include "libgomp/linux/limits.h"
#include "libgomp/pool/provider.h"
#include "libgomp/support/message.h"
#include "libgomp/target.h"

namespace ompmem::backend {
namespace {

bool is_first_in_process() {
  static constinit std::atomic<pid_t> warned{0};
  const pid_t self = getpid();
  return warned.exchange(self) != self;
}

void warn(size_t size, const char* limit_name, size_t limit, const char* remedy) {
  report_notice("cannot pin %s (%zu bytes): %s locked, and %s is %s; %s", SizeText(size).c_str(),
                size, SizeText(std::max(pinned_bytes(), locked_by_process())).c_str(), limit_name,
                limit == kUnlimited ? "unlimited" : SizeText(limit).c_str(), remedy);
}

}  // namespace

void warn_cannot_pin(size_t size) {
  if (!is_first_in_process()) return;
  constexpr char kMemoryLimit[] = "the limit, this machine's memory,";
  if (size > pool::kLargestRequest)
    return warn(size, kMemoryLimit, physical_memory(), "check how the size is computed");
  const PageLocker locker = page_locker();
  if (locker.unavailable)
    return warn(size, kMemoryLimit, physical_memory(), "correct OMPMEM_PLUGIN or unset it");
  if (!locker.uses_mlock()) {
    char remedy[256];
    snprintf(remedy, sizeof remedy,
             "the %s driver refused: pin less at a time, or set OMPMEM_PLUGIN=none to use mlock",
             locker.name());
    return warn(size, kMemoryLimit, physical_memory(), remedy);
  }
  const size_t limit = lock_limit();
  warn(size, "the lock limit", limit,
       limit == kUnlimited ? "memory itself is short: pin less, or see to ulimit -v"
                           : "raise it with 'ulimit -l' (Docker: --ulimit memlock=-1; systemd and "
                             "Slurm: LimitMEMLOCK=infinity)");
}

void warn_pinned_pool_is_full(size_t size, size_t pool_size) {
  if (!is_first_in_process()) return;
  warn(size, "the allocator's pool_size limit", pool_size, "raise that trait or free some blocks");
}

}  // namespace ompmem::backend
