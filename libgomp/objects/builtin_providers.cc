// The providers of pageable, pinned, unified and device memory.
#include <unistd.h>

#include <cstdlib>

#include "libgomp/device/memory.h"
#include "libgomp/device/per_device.h"
#include "libgomp/linux/provider.h"
#include "libgomp/linux/refusal.h"
#include "libgomp/objects/pool.h"
#include "libgomp/objects/raw_provider.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/fork_window.h"

namespace ompmem::objects {
namespace {

// Unified memory that is pinned never migrates, which makes it pinned memory here.
Nature nature_of(linux::Kind kind) {
  if (kind.pinned) return {OMPMEM_KIND_PINNED};
  return kind.space == linux::Space::kUnified ? Nature{OMPMEM_KIND_USM, kind.device} : Nature{};
}

class HostProvider final : public Provider {
 public:
  explicit HostProvider(linux::Kind kind) : Provider(nature_of(kind)), kind_(kind), backend_(kind) {
    shared_kind = kind;
  }

  pool::Policy policy() override { return backend_.policy(); }
  pool::Outcome acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) override {
    return backend_.acquire(region, size, alignment, zeroed);
  }
  bool release(const pool::Region& region) override { return backend_.release(region); }
  pool::Outcome resize(pool::Region& region, size_t size, size_t alignment) override {
    return backend_.resize(region, size, alignment);
  }
  bool zero(void* memory, size_t size) override { return backend_.zero(memory, size); }
  bool copy(void* to, const void* from, size_t size) override {
    return backend_.copy(to, from, size);
  }
  unsigned consumes() const override { return backend_.consumes(); }
  unsigned lacks() const override { return backend_.lacks(); }
  bool survives_fork() const override { return backend_.survives_fork(); }
  void disown(pool::Region& region) override { backend_.disown(region); }

 private:
  ompmem_status explain_failure(size_t size) override {
    return linux::describe_refusal(kind_, size);
  }
  void destroy() override { metadata::destroy(this); }

  linux::Kind kind_;
  linux::KindProvider backend_;
};

class DeviceProvider final : public RawProvider {
 public:
  explicit DeviceProvider(Nature nature) : RawProvider(nature) {}

  // libgomp ends the program if a mapping finds no room, and cannot ask for what a pool keeps.
  pool::Policy policy() override {
    pool::Policy policy = RawProvider::policy();
    if (policy.learns_to_keep) policy.keep = 256 * kMiB;
    return policy;
  }

  bool is_finalised() const override { return is_finalised_; }
  unsigned consumes() const override { return linux::kDeviceMemory; }
  unsigned lacks() const override { return linux::kDeviceMemory; }

 private:
  static void finalise_all() {
    const OutsideForkWindow outside;
    if (getpid() != opener_) return;
    for (const std::atomic<DeviceProvider*>& opened : opened_) {
      DeviceProvider* provider = opened;
      if (!provider || provider->is_finalised_.exchange(true)) continue;
      Pool::close_finalised();
      provider->give_all();
    }
  }

  ompmem_status take(size_t size, size_t, void*& memory) override {
    const int device = nature().device;
    if (is_finalised_) return refuse_late_request();
    tracing::Call call(tracing::Type::kAcquire);
    const ompmem_status status = device::memory::allocate(device, size, memory);
    call.end(!status, {tracing::Kind::kDevice, device}, tracing::Source::kDriver, memory, size);
    if (status) return status;
    // Registered after the handlers of libgomp and of this device's driver, so run before them.
    opener_ = getpid();
    if (!opened_[device].exchange(this)) atexit(finalise_all);
    return OMPMEM_SUCCESS;
  }

  ompmem_status give(void* memory, size_t size) override {
    tracing::Call call(tracing::Type::kRelease);
    const ompmem_status status = device::memory::free(nature().device, memory);
    call.end(!status, {tracing::Kind::kDevice, nature().device}, tracing::Source::kDriver, memory,
             size);
    return status;
  }

  void destroy() override { metadata::destroy(this); }

  static inline constinit std::atomic<DeviceProvider*> opened_[device::kMostDevices] = {};
  static inline constinit std::atomic<pid_t> opener_{0};
  std::atomic<bool> is_finalised_{false};
};

constinit Mutex builtin_mutex;
constinit Buffer<Provider*> builtins;

template <class Kind, class Key, class Matches>
Provider* find_or_make(Key key, Matches matches) {
  const Lock lock(builtin_mutex);
  for (Provider* provider : builtins)
    if (matches(*provider)) return provider;
  Provider* provider = metadata::create<Kind>(key);
  if (provider) provider->is_immortal = true;
  Handle handle = 0;
  if (Provider::publish(provider, handle)) return nullptr;
  if (builtins.append(provider)) return provider;
  fail_for_metadata();
  return nullptr;
}

}  // namespace

Provider* builtin_provider(linux::Kind kind) {
  return find_or_make<HostProvider>(kind,
                                    [=](const Provider& it) { return it.shared_kind == kind; });
}

Provider* builtin_provider(Nature nature) {
  if (nature.is_host_accessible()) return builtin_provider(backend_kind(nature));
  return find_or_make<DeviceProvider>(nature,
                                      [=](const Provider& it) { return it.nature() == nature; });
}

void guard_builtin_providers(ForkPhase phase) { hold_across_fork(builtin_mutex, phase); }

}  // namespace ompmem::objects
