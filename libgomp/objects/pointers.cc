#include "libgomp/objects/pointers.h"

#include "libgomp/device/table.h"
#include "libgomp/pins/table.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/watch/watch.h"

namespace ompmem::objects {
namespace {

std::optional<LiveBlock> find_in_heaps(void* address, bool allocators_too) {
  const auto found = [&](pool::Label label, size_t size, auto pool_of) -> std::optional<LiveBlock> {
    const bool is_allocators = label.owner() != kPoolLabel.owner();
    Pool* pool = is_allocators && !allocators_too ? nullptr : pool_of();
    return pool ? std::optional(LiveBlock{pool, address, size, is_allocators}) : std::nullopt;
  };
  if (const std::optional<watch::Record> record = watch::live_at(address))
    return found(record->label, record->size, [&] {
      return record->label == kPoolLabel ? Pool::known(record->allocator)
                                         : Pool::builtin(builtin_provider(record->kind));
    });
  const pool::Span* span = pool::page_map::span_of(address);
  if (!span || (!allocators_too && !span->heap->user)) return std::nullopt;
  const pool::Block block = pool::Block::find(address);
  // The pool's own block around a watched one is nobody's.
  if (!block || (watch::is_on() && block.label() != kPoolLabel)) return std::nullopt;
  return found(block.label(), block.size(), [&] { return Pool::of(block.heap()); });
}

std::optional<LiveBlock> find_anywhere(void* address, const Pool* only, bool allocators_too) {
  if (const auto custom = CustomDivider::find(address, only))
    return LiveBlock{custom->pool, address, custom->size, false};
  const std::optional<LiveBlock> block = find_in_heaps(address, allocators_too);
  return block && (!only || block->pool == only) ? block : std::nullopt;
}

ompmem_pointer_info info_of(Nature nature, const void* base, size_t size, const Pool* pool) {
  return {sizeof(ompmem_pointer_info),
          nature.kind,
          nature.device,
          const_cast<void*>(base),
          size,
          pool ? reinterpret_cast<ompmem_pool>(pool->handle()) : nullptr};
}

std::optional<ompmem_pointer_info> describe_in_heaps(const void* address) {
  if (const auto block = find_in_heaps(const_cast<void*>(address), true))
    return info_of(block->pool->nature(), address, block->size, block->pool);
  pool::Heap::Place place = pool::Heap::place_of(address);
  const Pool* pool = place.heap ? Pool::of(*place.heap) : nullptr;
  if (!pool) return std::nullopt;
  if (place.block && watch::is_on() && pool->nature().is_host_accessible()) {
    const std::optional<watch::Record> record = watch::live_around(address);
    place.block = record ? record->block() : nullptr;
    place.size = record ? record->size : 0;
  } else if (place.block && !pool::Block::find(place.block)) {
    place = {place.heap};
  }
  return info_of(pool->nature(), place.block, place.size, pool);
}

// Pools may lie in each other's blocks, and then the innermost counts.
std::optional<ompmem_pointer_info> describe_ours(const void* address) {
  std::optional<ompmem_pointer_info> info = describe_in_heaps(address);
  if (const auto custom = CustomDivider::find_around(address))
    if (!info || custom->size <= info->size)
      return info_of(custom->pool->nature(), custom->block, custom->size, custom->pool);
  if (info) return info;
  const std::optional<Provider::Lent> lent = Provider::lent_around(address);
  if (!lent) return std::nullopt;
  return info_of(lent->nature, lent->region.base, lent->region.size, nullptr);
}

ompmem_status ask_drivers(const void* address, ompmem_pointer_info& info, PluginDevice* owner) {
  for (const Plugin& plugin : plugins::loaded().usable) {
    if (!plugin.query_pointer || plugin.device_count == 0) continue;
    ompmem_plugin_allocation allocation{};
    const DriverScope scope;
    if (!plugin.query_pointer(address, &allocation)) return plugin.fail(0, "describe an address");
    if (allocation.memory == OMPMEM_PLUGIN_UNKNOWN) continue;
    const Nature nature =
        allocation.memory == OMPMEM_PLUGIN_PINNED
            ? Nature{OMPMEM_KIND_PINNED}
            : Nature{allocation.memory == OMPMEM_PLUGIN_USM ? OMPMEM_KIND_USM : OMPMEM_KIND_DEVICE,
                     device::number_of({&plugin, allocation.device})};
    info = info_of(nature, allocation.base, allocation.size, nullptr);
    if (owner) *owner = {&plugin, allocation.device};
    break;
  }
  return OMPMEM_SUCCESS;
}

}  // namespace

std::optional<LiveBlock> find_block(void* address, const Pool* only) {
  return find_anywhere(address, only, true);
}

std::optional<LiveBlock> find_pools_block_slowly(void* address) {
  return find_anywhere(address, nullptr, false);
}

ompmem_status describe(const void* address, ompmem_pointer_info& info, PluginDevice* owner) {
  const std::optional<ompmem_pointer_info> ours = describe_ours(address);
  info = ours.value_or(info_of({}, nullptr, 0, nullptr));
  if (info.kind != OMPMEM_KIND_PAGEABLE) return OMPMEM_SUCCESS;
  if (const std::optional<ompmem_range> pin = pins::table::find(address)) {
    info.kind = OMPMEM_KIND_PINNED;
    info.base = const_cast<void*>(pin->address);
    info.size = pin->size;
    return OMPMEM_SUCCESS;
  }
  return ours || !address ? OMPMEM_SUCCESS : ask_drivers(address, info, owner);
}

}  // namespace ompmem::objects
