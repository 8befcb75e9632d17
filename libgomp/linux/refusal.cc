#include "libgomp/linux/refusal.h"

#include <algorithm>
#include <cstdio>

#include "libgomp/linux/allocator.h"
#include "libgomp/linux/budget.h"
#include "libgomp/linux/limits.h"
#include "libgomp/pool/provider.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"
#include "libgomp/support/once_per_process.h"
#include "libgomp/target.h"
#include "libgomp/usm.h"

namespace ompmem::backend {
namespace {

constinit OncePerProcess pinning_warning;
constinit OncePerProcess usm_warning;

// "1.5 MiB (1572864 bytes)"
class RequestText {
 public:
  explicit RequestText(size_t size) {
    snprintf(text_, sizeof text_, size < kKiB ? "%s" : "%s (%zu bytes)", SizeText(size).c_str(),
             size);
  }
  const char* c_str() const { return text_; }

 private:
  char text_[64];
};

void warn(size_t size, const char* limit_name, size_t limit, const char* remedy) {
  report_notice("cannot pin %s: %s locked, and %s is %s; %s", RequestText(size).c_str(),
                SizeText(std::max(pinned_bytes(), locked_by_process())).c_str(), limit_name,
                limit == kUnlimited ? "unlimited" : SizeText(limit).c_str(), remedy);
}

void warn_cannot_pin(size_t size) {
  constexpr char kMemoryLimit[] = "the limit, this machine's memory,";
  if (size > pool::kLargestRequest)
    return warn(size, kMemoryLimit, total_memory(), "check how the size is computed");
  if (last_refusal() == Refusal::kPinnedLimit)
    return warn(size, "OMPMEM_PINNED_LIMIT", budget().pinned_limit, "raise that limit or pin less");
  if (last_refusal() == Refusal::kCgroup)
    return warn(size, "the cgroup's memory limit", total_memory(),
                "too little of it is left: ask for more memory for the job, or pin less");
  if (last_refusal() == Refusal::kMachine)
    return warn(size, kMemoryLimit, total_memory(), "too little of it is left: pin less");
  const PageLocker locker = page_locker();
  if (locker.unavailable)
    return warn(size, kMemoryLimit, total_memory(), "correct OMPMEM_PLUGIN or unset it");
  if (!locker.uses_mlock()) {
    char remedy[256];
    snprintf(remedy, sizeof remedy,
             "the %s driver refused: pin less at a time, or set OMPMEM_PLUGIN=none to use mlock",
             locker.name());
    return warn(size, kMemoryLimit, total_memory(), remedy);
  }
  const size_t limit = lock_limit();
  warn(size, "the lock limit", limit,
       limit == kUnlimited ? "memory itself is short: pin less, or see to ulimit -v"
                           : "raise it with 'ulimit -l' (Docker: --ulimit memlock=-1; systemd and "
                             "Slurm: LimitMEMLOCK=infinity)");
}

void warn_no_usm(Kind kind, size_t size, const char* why) {
  report_notice("cannot get %s of unified shared memory for device %d: %s",
                RequestText(size).c_str(), kind.device, why);
}

const char* why_no_usm(Kind kind, size_t size) {
  if (size > pool::kLargestRequest)
    return "no machine has that much; check how the size is computed";
  if (last_refusal() == Refusal::kPinnedLimit) return "OMPMEM_PINNED_LIMIT is reached; raise it";
  if (last_refusal() != Refusal::kOther || plugins_were_dropped()) return "memory is short";
  const char* obstacle = usm_obstacle(kind);
  return obstacle ? obstacle : usm_source(kind.device).plugin->why();
}

}  // namespace

void explain_refusal(Kind kind, size_t size) {
  if (kind.space == Space::kUnified) {
    if (usm_warning.is_first()) warn_no_usm(kind, size, why_no_usm(kind, size));
  } else if (kind.pinned && pinning_warning.is_first()) {
    warn_cannot_pin(size);
  }
}

void explain_full_pool(Kind kind, size_t size, size_t pool_size) {
  if (kind.space == Space::kUnified) {
    if (usm_warning.is_first())
      warn_no_usm(kind, size, "the allocator's pool_size is used up; raise it or free some blocks");
  } else if (kind.pinned && pinning_warning.is_first()) {
    warn(size, "the allocator's pool_size limit", pool_size,
         "raise that trait or free some blocks");
  }
}

}  // namespace ompmem::backend
