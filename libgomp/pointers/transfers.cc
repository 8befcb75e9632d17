#include "libgomp/pointers/transfers.h"

#include <cstring>

#include "libgomp/device/memory.h"
#include "libgomp/device/table.h"
#include "libgomp/pointers/query.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"

namespace ompmem::pointers {
namespace {

struct Transfer {
  PluginDevice device;
  void* token;  // The plugin's. Null if it has started nothing.

  ompmem_status wait() const {
    const DriverScope scope;
    return device.plugin->copy_wait(token) ? OMPMEM_SUCCESS
                                           : device.plugin->fail(device.ordinal, "finish a copy");
  }
};

// A forked child has no plugins and never takes the lock.
constinit Mutex transfers_mutex{LockRank::kTransfers};
constinit HandleTable<Transfer, 0x7472> transfers;

// 0 if memory is short.
Handle publish_transfer(const Transfer& transfer) {
  const Lock lock(transfers_mutex);
  auto* slot = transfers.take();
  if (!slot) return 0;
  if (!slot->object && !(slot->object = metadata::create<Transfer>())) {
    transfers.vacate(slot->index);
    return 0;
  }
  *slot->object = transfer;
  return slot->handle = slot->next_handle();
}

std::optional<Transfer> withdraw_transfer(Handle handle) {
  if (plugins::were_dropped()) return std::nullopt;
  const Lock lock(transfers_mutex);
  const Transfer* transfer = transfers.find(handle);
  if (!transfer) return std::nullopt;
  transfers.withdraw(handle);
  transfers.vacate(index_of(handle));
  return *transfer;
}

// One side of a copy.
struct CopyEnd {
  char* address;
  ompmem_kind kind = OMPMEM_KIND_PAGEABLE;
  int device = OMPMEM_HOST;
  PluginDevice owner{};    // Of device memory. A GPU that libgomp skips has this, but no number.
  bool is_uniform = true;  // Drivers refuse a range that runs out of pinned memory, or into it.

  bool is_on_device() const { return kind == OMPMEM_KIND_DEVICE; }

  bool has_device_of(const CopyEnd& other) const {
    return device == other.device && owner.plugin == other.owner.plugin &&
           owner.ordinal == other.owner.ordinal;
  }

  bool blocks_way_to(const CopyEnd& other) const {
    return other.is_on_device() && (is_on_device() ? !has_device_of(other) : !is_uniform);
  }

  ompmem_status examine(size_t size) {
    ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
    if (const ompmem_status status = describe(address, info, &owner)) return status;
    kind = info.kind;
    device = info.device;
    if (is_on_device() && device != OMPMEM_HOST) owner = device::plugin_of(device);
    if (is_on_device() && device == OMPMEM_HOST &&
        (!owner.plugin || owner.ordinal < 0 || !owner.plugin->device_copy))
      return fail(OMPMEM_ERROR_UNSUPPORTED,
                  "%p is device memory, but its driver does not say which GPU can copy it; use the "
                  "copy routines of the library that mapped it",
                  static_cast<void*>(address));
    if (info.base && address_of(address) + size <= address_of(info.base) + info.size)
      return OMPMEM_SUCCESS;
    ompmem_pointer_info last = OMPMEM_POINTER_INFO_INIT;
    if (const ompmem_status status = describe(address + size - 1, last)) return status;
    is_uniform = kind == OMPMEM_KIND_PAGEABLE && last.kind == OMPMEM_KIND_PAGEABLE;
    if (!is_on_device() && last.kind != OMPMEM_KIND_DEVICE) return OMPMEM_SUCCESS;
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the %zu bytes at %p do not lie within one block of device memory; check the size",
                size, static_cast<void*>(address));
  }
};

// At least one end is on a device, and the other is there too or on the host.
ompmem_status copy_directly(const CopyEnd& to, const CopyEnd& from, size_t size, Handle* handle) {
  const CopyEnd& on_device = to.is_on_device() ? to : from;
  Transfer transfer{on_device.owner, nullptr};
  const auto [plugin, ordinal] = transfer.device;
  if (plugin && plugin->copy_start && plugin->copy_wait) {
    const DriverScope scope;
    if (!plugin->copy_start(ordinal, to.address, from.address, size, &transfer.token))
      return plugin->fail(ordinal, "start a copy");
  }
  if (transfer.token) {
    const bool is_pinned = to.kind == OMPMEM_KIND_PINNED || from.kind == OMPMEM_KIND_PINNED;
    if (handle && is_pinned && (*handle = publish_transfer(transfer))) return OMPMEM_SUCCESS;
    return transfer.wait();
  }
  if (plugin && on_device.device == OMPMEM_HOST) {
    const DriverScope scope;
    return plugin->device_copy(ordinal, to.address, from.address, size)
               ? OMPMEM_SUCCESS
               : plugin->fail(ordinal, "copy its memory");
  }
  const auto routine = !to.is_on_device()     ? device::memory::download
                       : !from.is_on_device() ? device::memory::upload
                                              : device::memory::copy;
  return routine(on_device.device, to.address, from.address, size);
}

ompmem_status copy_between(const CopyEnd& to, const CopyEnd& from, size_t size, Handle* handle) {
  if (to.is_on_device() || from.is_on_device()) return copy_directly(to, from, size, handle);
  memcpy(to.address, from.address, size);
  return OMPMEM_SUCCESS;
}

// By way of pageable memory, since pinning might open a third device.
ompmem_status copy_through_host(CopyEnd to, CopyEnd from, size_t size) {
  const size_t piece = std::min(size, 4 * kMiB);
  const CopyEnd between{metadata::create_zeroed<char>(piece)};
  if (!between.address)
    return fail(OMPMEM_ERROR_OUT_OF_MEMORY,
                "the host has no %zu bytes to pass a copy through; free some memory", piece);
  ompmem_status status = OMPMEM_SUCCESS;
  while (size > 0 && !status) {
    const size_t step = std::min(size, piece);
    status = copy_between(between, from, step, nullptr);
    if (!status) status = copy_between(to, between, step, nullptr);
    to.address += step;
    from.address += step;
    size -= step;
  }
  metadata::destroy(between.address, piece);
  return status;
}

}  // namespace

ompmem_status copy(void* to, const void* from, size_t size, Handle* transfer) {
  CopyEnd target{static_cast<char*>(to)}, source{static_cast<char*>(const_cast<void*>(from))};
  for (CopyEnd* end : {&target, &source})
    if (const ompmem_status status = end->examine(size)) return status;
  const bool needs_detour = target.blocks_way_to(source) || source.blocks_way_to(target);
  return needs_detour ? copy_through_host(target, source, size)
                      : copy_between(target, source, size, transfer);
}

ompmem_status finish_transfer(Handle handle) {
  if (const std::optional<Transfer> transfer = withdraw_transfer(handle)) return transfer->wait();
  return fail(OMPMEM_ERROR_INVALID_HANDLE,
              "%#zx is no transfer that is under way; wait once for what ompmem_copy_start gave, "
              "in the same process",
              handle);
}

}  // namespace ompmem::pointers
