#include "libgomp/pointers/query.h"

#include "libgomp/device/table.h"
#include "libgomp/heaps/pool.h"
#include "libgomp/pins/table.h"
#include "libgomp/support/driver_scope.h"

namespace ompmem::pointers {
namespace {

ompmem_pointer_info info_of(const MemoryKind& kind, ompmem_range range = {}, Handle pool = 0) {
  return {
      sizeof(ompmem_pointer_info),      kind.public_kind(), kind.public_device(),
      const_cast<void*>(range.address), range.size,         reinterpret_cast<ompmem_pool>(pool)};
}

std::optional<ompmem_pointer_info> describe_ours(const void* address) {
  ompmem_range range{};
  if (const heaps::LiveBlock block = heaps::locate(address); block.pool) {
    if (block.is_in_use()) range = {block.address, block.size};
    return info_of(block.pool->kind(), range, block.pool->handle());
  }
  const providers::Provider* lender = providers::Provider::lender_of(address, range);
  return lender ? std::optional(info_of(lender->kind(), range)) : std::nullopt;
}

ompmem_status ask_drivers(const void* address, ompmem_pointer_info& info, PluginDevice& owner) {
  for (const Plugin& plugin : plugins::loaded().usable) {
    if (!plugin.query_pointer || plugin.device_count == 0) continue;
    ompmem_plugin_allocation allocation{};
    const DriverScope scope;
    if (!plugin.query_pointer(address, &allocation)) return plugin.fail(0, "describe an address");
    if (allocation.memory == OMPMEM_PLUGIN_UNKNOWN) continue;
    MemoryKind kind{.pinned = true};
    if (allocation.memory != OMPMEM_PLUGIN_PINNED)
      kind = {allocation.memory == OMPMEM_PLUGIN_USM ? Space::kUnified : Space::kDevice};
    info = info_of(kind, {allocation.base, allocation.size});
    owner = {&plugin, allocation.device};
    break;
  }
  return OMPMEM_SUCCESS;
}

// Memory that only a driver knows gets no device number here.
ompmem_status look_up(const void* address, ompmem_pointer_info& info, PluginDevice& owner) {
  const std::optional<ompmem_pointer_info> ours = describe_ours(address);
  info = ours.value_or(info_of({}));
  if (info.kind != OMPMEM_KIND_PAGEABLE) return OMPMEM_SUCCESS;
  if (const std::optional<ompmem_range> pin = pins::table::find(address)) {
    info.kind = OMPMEM_KIND_PINNED;
    info.base = const_cast<void*>(pin->address);
    info.size = pin->size;
    return OMPMEM_SUCCESS;
  }
  return ours || !address ? OMPMEM_SUCCESS : ask_drivers(address, info, owner);
}

}  // namespace

ompmem_status describe(const void* address, ompmem_pointer_info& info, PluginDevice* owner) {
  PluginDevice found;
  const ompmem_status status = look_up(address, info, found);
  if (found.plugin && info.kind != OMPMEM_KIND_PINNED) info.device = device::number_of(found);
  if (found.plugin && owner) *owner = found;
  return status;
}

ompmem_kind kind_of(const void* address) {
  ompmem_pointer_info info;
  PluginDevice unwanted;
  return look_up(address, info, unwanted) ? OMPMEM_KIND_PAGEABLE : info.kind;
}

}  // namespace ompmem::pointers
