// The providers of pageable, pinned, unified and device memory.
#include <unistd.h>

#include <cstdlib>

#include "libgomp/device/memory.h"
#include "libgomp/device/table.h"
#include "libgomp/linux/allocator.h"
#include "libgomp/linux/budget.h"
#include "libgomp/os/lock_limit.h"
#include "libgomp/providers/policy.h"
#include "libgomp/providers/raw.h"
#include "libgomp/support/background.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/tracing/events.h"

namespace ompmem::providers {
namespace {

constexpr size_t kLeastLimitForArenas = 1024 * kMiB;

class HostProvider final : public Provider {
 public:
  explicit HostProvider(const MemoryKind& kind) : Provider(kind, true) {}

  pool::Policy policy() override {
    const bool from_driver = linux::is_from_driver(kind_);
    const size_t limit = kind_.pinned && !from_driver
                             ? std::min(os::lock_limit(), linux::budget().pinned_limit)
                             : kUnlimited;
    pool::Policy policy = policy_for(from_driver, limit);
    policy.expires = !kind_.is_pageable();
    const size_t least_limit = std::min(limit, linux::budget().pinned_limit);
    policy.affords_spare_pages = least_limit == kUnlimited;
    policy.affords_arenas = policy.expires && least_limit >= kLeastLimitForArenas;
    // The program's malloc cannot use what is kept here.
    if (kind_.is_pageable()) {
      policy.affords_huge_pages = policy.learns_from_small = false;
      policy.cache_budget = std::min(policy.cache_budget, 8 * kMiB);
      policy.shares_cache_budget = true;
    }
    // Where a divided block's pages lie depends on its size.
    if (kind_.placement.divides_blocks()) {
      policy.exact_chunk_above = 0;
      policy.affords_spare_pages = policy.affords_arenas = false;
    }
    return policy;
  }

  Failure acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) override {
    return (zeroed ? linux::memspace_calloc : linux::memspace_alloc)(kind_, size, alignment,
                                                                     region);
  }
  Failure release(const pool::Region& region) override {
    return linux::memspace_free(kind_, region) ? Failure{} : kRefused;
  }
  Failure resize(pool::Region& region, size_t size, size_t alignment) override {
    return linux::memspace_realloc(region, size, alignment);
  }
  bool consumes(Resource resource) const override {
    return resource == kHostMemory || (resource == kPinnedMemory && kind_.pinned);
  }
  void disown(pool::Region& region) override { linux::memspace_disown(region); }

 private:
  void destroy() override { metadata::destroy(this); }
};

class DeviceProvider final : public RawProvider {
 public:
  DeviceProvider(const MemoryKind& kind, void (*before_release)())
      : RawProvider(kind, true), before_release_(before_release) {}

  // libgomp ends the program if a mapping finds no room, and cannot ask for what a pool keeps.
  pool::Policy policy() override {
    pool::Policy policy = RawProvider::policy();
    if (policy.learns_to_keep) policy.keep = 256 * kMiB;
    policy.expires = true;
    return policy;
  }

  bool is_finalised() const override { return is_finalised_; }
  bool consumes(Resource resource) const override { return resource == own_memory(); }

 private:
  Resource own_memory() const { return static_cast<Resource>(kFirstDevice + kind_.device); }

  static void finalise_all() {
    const EntryScope entry;
    if (getpid() != opener_ || Hold::any()) return;
    BackgroundWork::stop();
    for (const std::atomic<DeviceProvider*>& opened : opened_) {
      DeviceProvider* provider = opened;
      if (!provider || provider->is_finalised_.exchange(true)) continue;
      provider->before_release_();
      provider->give_all();
    }
  }

  Failure take(size_t size, size_t, void*& memory) override {
    if (is_finalised_) return refuse_late_request(kind_.device);
    tracing::Call call(tracing::Type::kAcquire);
    const ompmem_status status = device::memory::allocate(kind_.device, size, memory);
    call.end(!status, kind_, tracing::Source::kDriver, memory, size);
    if (status) return {status, Cause::kDescribed, own_memory()};
    // Registered after the handlers of libgomp and of this device's driver, so run before them.
    opener_ = getpid();
    if (!opened_[kind_.device].exchange(this)) atexit(finalise_all);
    return {};
  }

  Failure give(void* memory, size_t size) override {
    tracing::Call call(tracing::Type::kRelease);
    const ompmem_status status = device::memory::free(kind_.device, memory);
    call.end(!status, kind_, tracing::Source::kDriver, memory, size);
    return status;
  }

  void destroy() override { metadata::destroy(this); }

  static inline constinit std::atomic<DeviceProvider*> opened_[device::kMostDevices] = {};
  static inline constinit std::atomic<pid_t> opener_{0};
  void (*before_release_)();
  std::atomic<bool> is_finalised_{false};
};

}  // namespace

Provider* create_builtin(const MemoryKind& kind, void (*before_release)()) {
  if (kind.is_host_accessible()) return metadata::create<HostProvider>(kind);
  return metadata::create<DeviceProvider>(kind, before_release);
}

ompmem_status refuse_late_request(int device) {
  return fail(OMPMEM_ERROR_UNSUPPORTED,
              "device %d's memory has been released for the program's exit; allocate earlier",
              device);
}

}  // namespace ompmem::providers
