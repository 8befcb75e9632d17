#include "libgomp/linux/refusal.h"

#include <algorithm>
#include <cstdio>

#include "libgomp/device/usm.h"
#include "libgomp/linux/allocator.h"
#include "libgomp/linux/budget.h"
#include "libgomp/os/lock_limit.h"
#include "libgomp/pool/provider.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/message.h"
#include "libgomp/support/once_per_process.h"
#include "libgomp/target.h"

namespace ompmem::linux {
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

struct Reason {
  char text[512];
};

Reason cannot_pin(size_t size, const char* limit_name, size_t limit, const char* remedy) {
  Reason reason;
  snprintf(reason.text, sizeof reason.text, "cannot pin %s: %s locked, and %s is %s; %s",
           RequestText(size).c_str(),
           SizeText(std::max(pinned_bytes(), os::locked_by_process())).c_str(), limit_name,
           limit == kUnlimited ? "unlimited" : SizeText(limit).c_str(), remedy);
  return reason;
}

Reason why_cannot_pin(size_t size, Cause cause) {
  constexpr char kMemoryLimit[] = "the limit, this machine's memory,";
  if (size > pool::kLargestRequest)
    return cannot_pin(size, kMemoryLimit, total_memory(), "check how the size is computed");
  if (cause == Cause::kPinnedLimit)
    return cannot_pin(size, "OMPMEM_PINNED_LIMIT", budget().pinned_limit,
                      "raise that limit or pin less");
  if (cause == Cause::kCgroup)
    return cannot_pin(size, "the cgroup's memory limit", total_memory(),
                      "too little of it is left: ask for more memory for the job, or pin less");
  if (cause == Cause::kMachine)
    return cannot_pin(size, kMemoryLimit, total_memory(), "too little of it is left: pin less");
  if (cause == Cause::kMappings)
    return cannot_pin(
        size, "the lock limit", os::lock_limit(),
        "the process has too many mappings: pin fewer ranges, or raise vm.max_map_count");
  const PageLocker locker = page_locker();
  if (locker.unavailable)
    return cannot_pin(size, kMemoryLimit, total_memory(), "correct OMPMEM_PLUGIN or unset it");
  if (!locker.uses_mlock()) {
    char remedy[256];
    snprintf(remedy, sizeof remedy,
             "the %s driver refused: pin less at a time, or set OMPMEM_PLUGIN=none to use mlock",
             locker.name());
    return cannot_pin(size, kMemoryLimit, total_memory(), remedy);
  }
  const size_t limit = os::lock_limit();
  return cannot_pin(size, "the lock limit", limit,
                    limit == kUnlimited
                        ? "memory itself is short: pin less, or see to ulimit -v"
                        : "raise it with 'ulimit -l' (Docker: --ulimit memlock=-1; systemd and "
                          "Slurm: LimitMEMLOCK=infinity)");
}

Reason no_usm(MemoryKind kind, size_t size, const char* why) {
  Reason reason;
  snprintf(reason.text, sizeof reason.text,
           "cannot get %s of unified shared memory for device %d: %s", RequestText(size).c_str(),
           kind.device, why);
  return reason;
}

const char* why_no_usm(MemoryKind kind, size_t size, Cause cause) {
  if (size > pool::kLargestRequest)
    return "no machine has that much; check how the size is computed";
  if (cause == Cause::kPoolSize)
    return "the allocator's pool_size is used up; raise it or free some blocks";
  if (cause == Cause::kPinnedLimit) return "OMPMEM_PINNED_LIMIT is reached; raise it";
  if (cause != Cause::kSource || plugins::were_dropped()) return "memory is short";
  const char* obstacle = usm_obstacle(kind);
  return obstacle ? obstacle : device::usm_source(kind.device).plugin->why();
}

ompmem_status describe(MemoryKind kind, size_t size, Failure failure) {
  if (failure.cause == Cause::kRecords) return fail_for_metadata();
  int code = failure.error_number != 0 ? failure.error_number : ENOMEM;
  if (kind.is_pageable())
    return fail_with_code(OMPMEM_ERROR_OUT_OF_MEMORY, code,
                          "cannot map %s: memory is short; free some, or see to ulimit -v",
                          RequestText(size).c_str());
  const bool is_unified = kind.space == Space::kUnified;
  const Reason reason = is_unified ? no_usm(kind, size, why_no_usm(kind, size, failure.cause))
                                   : why_cannot_pin(size, failure.cause);
  if (is_from_driver(kind) &&
      (is_unified ? usm_obstacle(kind) != nullptr : page_locker().unavailable))
    return fail(OMPMEM_ERROR_UNSUPPORTED, "%s", reason.text);
  PluginDevice refuser;
  if (failure.cause == Cause::kSource && is_from_driver(kind))
    refuser = kind.pinned ? PluginDevice{page_locker().plugin, page_locker().device}
                          : device::usm_source(kind.device);
  bool is_out_of_memory = true;
  if (refuser.plugin && refuser.plugin->last_error_code)
    code = refuser.plugin->last_error_code(&is_out_of_memory);
  if (is_out_of_memory) return fail_with_code(OMPMEM_ERROR_OUT_OF_MEMORY, code, "%s", reason.text);
  return refuser.plugin->fail(
      refuser.ordinal, kind.pinned ? "allocate pinned memory" : "allocate unified shared memory");
}

}  // namespace

Failure describe_refusal(MemoryKind kind, size_t size, Failure failure) {
  if (failure.cause == Cause::kDescribed) return failure;
  return {describe(kind, size, failure), Cause::kDescribed, failure.lacking};
}

void explain_refusal(MemoryKind kind, size_t size, Failure failure, size_t pool_size) {
  const bool is_unified = kind.space == Space::kUnified;
  if (kind.is_pageable() || failure.cause == Cause::kRepeated ||
      !(is_unified ? usm_warning : pinning_warning).is_first())
    return;
  const Reason reason = is_unified ? no_usm(kind, size, why_no_usm(kind, size, failure.cause))
                        : failure.cause == Cause::kPoolSize
                            ? cannot_pin(size, "the allocator's pool_size limit", pool_size,
                                         "raise that trait or free some blocks")
                            : why_cannot_pin(size, failure.cause);
  report_notice("%s", reason.text);
}

}  // namespace ompmem::linux
