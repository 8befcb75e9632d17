#include "libgomp/modes/device_pool.h"

#include "libgomp/device/table.h"
#include "libgomp/heaps/blocks.h"
#include "libgomp/linux/budget.h"
#include "libgomp/offload/progress.h"
#include "libgomp/providers/raw.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"
#include "libgomp/tracing/constructs.h"

namespace ompmem::modes::device_pool {
namespace {

constexpr char kSetting[] = "OMPMEM_DEVICE_POOL";

// Of what a pool may keep, this part may await the fence. The rest is for idle chunks.
constexpr size_t kPendingDivisor = 4;

// libgomp's plugin takes its kernels' stacks from the driver, and ends the program if it cannot. So
// while less than this part of the card is free, nothing is pooled.
constexpr size_t kMarginDivisor = 16;
constexpr Milliseconds kLookInterval = 100;

// Most regions need only room for their arguments and a few scalars, and one block serves them all.
constexpr size_t kSpareSize = 4 * kKiB;

struct DevicePool {
  Once made;
  std::atomic<heaps::Pool*> pool{nullptr};
  size_t most_pending = 0;
  std::atomic<void*> spare{nullptr};
  std::atomic<bool> is_tight{false};
  std::atomic<Milliseconds> next_look{0};
};
constinit DevicePool pools[device::kMostDevices];

// It calls only our own plugin, since libgomp holds the device's lock. For the same reason its
// shortage trims no other pool: scratch may be libgomp's.
class MapProvider final : public providers::RawProvider {
 public:
  MapProvider(const offload::OpenDevice& device, size_t keep)
      : RawProvider({Space::kDevice, false, device.number}, true),
        device_(device.ours),
        keep_(keep) {}

  // Small blocks share chunks as they would in the driver, and no others do: a block that stays
  // must not hold more of the card than it would without the pool.
  pool::Policy policy() override {
    return {.multiple = kHugePage,
            .min_chunk = kHugePage,
            .max_small_chunk = kHugePage,
            .max_large_chunk = kHugePage,
            .own_chunk_from = kHugePage / 2,
            .exact_chunk_above = kHugePage,
            .keep = keep_ - keep_ / kPendingDivisor,
            .learns_to_keep = false};
  }

  bool consumes(Resource resource) const override {
    return resource == kFirstDevice + kind_.device;
  }

 private:
  Failure take(size_t size, size_t, void*& memory) override {
    const DriverScope scope;
    tracing::Call call(tracing::Type::kAcquire);
    memory = device_.plugin->device_alloc(device_.ordinal, size);
    pools[kind_.device].next_look = 0;
    call.end(memory != nullptr, kind_, tracing::Source::kDriver, memory, size);
    return memory ? OMPMEM_SUCCESS : device_.plugin->fail(device_.ordinal, "allocate its memory");
  }

  Failure give(void* memory, size_t size) override {
    if (plugins::drivers_are_closing()) return kRefused;
    const DriverScope scope;
    tracing::Call call(tracing::Type::kRelease);
    const bool freed =
        device_.plugin->has_lost(memory) || device_.plugin->device_free(device_.ordinal, memory);
    call.end(freed, kind_, tracing::Source::kDriver, memory, size);
    return freed ? Failure{} : kRefused;
  }

  void destroy() override { metadata::destroy(this); }

  PluginDevice device_;
  size_t keep_;
};

constinit std::atomic<bool> is_default{false};

// A switch, or a size. 0 is no pool.
size_t wanted_keep(size_t card) {
  const size_t usual = card / 32;
  const std::string_view text = environment(kSetting);
  if (text.empty()) return is_default ? usual : 0;
  if (const std::optional<bool> is_on = parse_switch(text);
      is_on && parse_integer<size_t>(text) <= 1u)
    return *is_on ? usual : 0;
  return std::min(linux::read_size(kSetting, card).value_or(is_default ? usual : 0), card);
}

void make(const offload::OpenDevice& device, DevicePool& result) {
  const Plugin* plugin = device.ours.plugin;
  const DriverScope scope;
  // Under that requirement libgomp allocates only for omp_target_alloc, and scratch comes from
  // there.
  if (!plugin || !plugin->device_alloc || !plugin->device_free || !plugin->fence ||
      !plugin->device_memory_info || !plugin->enter_shared_context ||
      offload::requires_shared_memory()) {
    if (!environment(kSetting).empty() && wanted_keep(SIZE_MAX) != 0)
      report_notice(
          "%s has no effect on device %d: it needs an NVIDIA GPU that libgomp uses in "
          "its primary context, and no `requires unified_shared_memory`",
          kSetting, device.number);
    return;
  }
  if (!is_default && environment(kSetting).empty()) return;
  size_t total = 0, available = 0;
  if (!plugin->device_memory_info(device.ours.ordinal, &total, &available)) return;
  const size_t keep = std::min(wanted_keep(total), linux::budget().keep.value_or(SIZE_MAX));
  auto* provider = keep != 0 ? metadata::create<MapProvider>(device, keep) : nullptr;
  if (!provider) return;
  result.most_pending = keep / kPendingDivisor;
  result.pool = heaps::Pool::make_private(*provider, heaps::Fence(device.ours));
  trace("device %d: its pool keeps up to %zu bytes", device.number, keep);
}

// Returns whether there was one.
bool replace_spare(DevicePool& own, void* block) {
  void* const old = own.spare.exchange(block);
  if (old) heaps::free_now(heaps::locate(old, own.pool), nullptr);
  return old != nullptr;
}

void trim(DevicePool& own) {
  replace_spare(own, nullptr);
  own.pool.load()->trim();
}

heaps::Pool* known_pool(const offload::OpenDevice& device) {
  return device.number < device::kMostDevices ? pools[device.number].pool.load() : nullptr;
}

}  // namespace

void use_by_default() { is_default = true; }

void* allocate(const offload::OpenDevice& device, size_t size) {
  if (device.number >= device::kMostDevices || size == 0) return nullptr;
  DevicePool& own = pools[device.number];
  own.made.run([&] { make(device, own); });
  heaps::Pool* pool = own.pool;
  if (!pool || !device.ours.plugin || own.is_tight) return nullptr;
  // A region goes on to copy its arguments, and libgomp then sees to the context.
  tracing::Construct* const region = tracing::Construct::region();
  const bool takes_spare = region && size <= kSpareSize && !tracing::is_on();
  if (void* spare = takes_spare ? own.spare.exchange(nullptr) : nullptr)
    return region->spare = spare;
  if (!region) {
    const DriverScope scope;
    // A reset has taken the chunks with it.
    if (device.ours.plugin->shared_context_was_reset(device.ours.ordinal)) return nullptr;
    device.ours.plugin->enter_shared_context(device.ours.ordinal);
  }
  const tracing::FallbackFollows libgomps_plugin;
  const heaps::Request request{takes_spare ? kSpareSize : size, 1, false,
                               tracing::Construct::current_site()};
  void* block = heaps::allocate(*pool, request).block;
  if (!block && replace_spare(own, nullptr)) block = heaps::allocate(*pool, request).block;
  if (takes_spare) region->spare = block;
  return block;
}

std::optional<bool> free(const offload::OpenDevice& device, void* memory) {
  heaps::Pool* pool = known_pool(device);
  if (!pool) return std::nullopt;
  // Only this region has had it, and its launch has waited for the device.
  if (tracing::Construct* const region = tracing::Construct::region();
      region && region->spare == memory && region->has_launched() && !pools[device.number].is_tight)
    return replace_spare(pools[device.number], std::exchange(region->spare, nullptr)), true;
  const heaps::LiveBlock block = heaps::locate(memory, pool);
  if (!block.pool) return std::nullopt;
  if (block.address != memory || !heaps::is_live(block, true)) {
    report_error("%p is no live block of device %d; free what omp_target_alloc gave, once", memory,
                 device.number);
    return false;
  }
  // Without a record for it the block is lost, which is better than libgomp's end of the program.
  heaps::release(block, tracing::Construct::current_site());
  if (offload::is_in_callback()) return true;
  if (pools[device.number].is_tight)
    pool->trim();
  else if (pool->deferred().bytes() > pools[device.number].most_pending)
    pool->deferred().fence();
  return true;
}

void make_room(const offload::OpenDevice& device) {
  heaps::Pool* pool = known_pool(device);
  if (!pool || !device.ours.plugin) return;
  DevicePool& own = pools[device.number];
  const Milliseconds now = coarse_now();
  if (now < own.next_look) return;
  own.next_look = now + kLookInterval;
  const DriverScope scope;
  size_t total = 0, available = 0;
  if (!device.ours.plugin->device_memory_info(device.ours.ordinal, &total, &available)) return;
  own.is_tight = available < total / kMarginDivisor * (own.is_tight ? 2 : 1);
  if (own.is_tight) trim(own);
}

void close(const offload::OpenDevice& device) {
  if (known_pool(device) && !plugins::drivers_are_closing() && !Hold::any())
    trim(pools[device.number]);
}

void free_spares() {
  for (DevicePool& own : pools)
    if (!plugins::were_dropped()) replace_spare(own, nullptr);
}

}  // namespace ompmem::modes::device_pool
