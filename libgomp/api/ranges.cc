// What <ompmem.h> does to ranges of memory that exist already: pins, hints and copies.
#include <ompmem.h>

#include <bit>

#include "libgomp/api/arguments.h"
#include "libgomp/device/table.h"
#include "libgomp/pins/pinning.h"
#include "libgomp/pointers/query.h"
#include "libgomp/pointers/transfers.h"
#include "libgomp/pool/heap.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/export.h"
#include "libgomp/support/last_error.h"

namespace ompmem::api {
namespace {

using pins::Interval;

static_assert(int{OMPMEM_ADVICE_READ_MOSTLY} == OMPMEM_PLUGIN_READ_MOSTLY &&
              int{OMPMEM_ADVICE_NOT_ACCESSED_BY} == OMPMEM_PLUGIN_NOT_ACCESSED_BY);

// Empty, with the error set, for what is no range.
Interval checked_range(const void* address, size_t size) {
  const Interval range{address_of(address), address_of(address) + size};
  if (address && !range.empty() && range.pages().end >= range.end) return range;
  fail(OMPMEM_ERROR_INVALID_ARGUMENT, "the %zu bytes at %p are no buffer: %s", size, address,
       size == 0  ? "the size must not be 0"
       : !address ? "the address must not be null"
                  : "they wrap around; check how the size is computed");
  return {};
}

ompmem_status check_pinnable(const char* address) {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  if (const ompmem_status status = pointers::describe(address, info)) return status;
  if (info.kind != OMPMEM_KIND_USM && info.kind != OMPMEM_KIND_DEVICE) return OMPMEM_SUCCESS;
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "cannot pin %p: it is %s; pin only host memory",
              address,
              info.kind == OMPMEM_KIND_USM ? "USM, which the driver must be free to move"
                                           : "device memory");
}

ompmem_status pin(void* address, size_t size, void** device_address) {
  const Interval range = checked_range(address, size);
  if (range.empty()) return OMPMEM_ERROR_INVALID_ARGUMENT;
  for (const char* end : {range.base(), range.base() + size - 1})
    if (const ompmem_status status = check_pinnable(end)) return status;
  const Failure failure = pins::pin(range, device_address);
  if (!failure.is_shortage()) return failure.status;
  pool::Heap::trim_consumers(failure.lacking);
  return pins::pin(range, device_address).status;
}

// Has `give` pass a hint about USM to its owner, with the target in that plugin's numbering.
template <class Give>
ompmem_status hint(const void* address, size_t size, int device, const char* action, Give give) {
  const std::optional<int> number = device::resolve(device);
  if (!number) return OMPMEM_ERROR_INVALID_ARGUMENT;
  if (size == 0) return OMPMEM_SUCCESS;
  const Interval range = checked_range(address, size);
  if (range.empty()) return OMPMEM_ERROR_INVALID_ARGUMENT;
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  if (const ompmem_status status = pointers::describe(address, info)) return status;
  if (info.kind == OMPMEM_KIND_DEVICE)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "%p is device memory, which never moves; pass USM",
                address);
  if (info.kind != OMPMEM_KIND_USM || plugins::were_dropped() || plugins::drivers_are_closing())
    return OMPMEM_SUCCESS;
  if (range.end > address_of(info.base) + info.size)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the %zu bytes at %p do not lie within one block of USM; check the size", size,
                address);
  const PluginDevice owner = device::plugin_of(info.device);
  const PluginDevice target =
      *number == OMPMEM_HOST ? PluginDevice{owner.plugin, -1} : device::plugin_of(*number);
  if (!owner.plugin || target.plugin != owner.plugin)
    return fail(
        OMPMEM_ERROR_UNSUPPORTED,
        "the USM at %p belongs to another driver than device %d; allocate it for that device",
        address, *number);
  const DriverScope scope;
  if (give(*owner.plugin, owner.ordinal, target.ordinal)) return OMPMEM_SUCCESS;
  return owner.plugin->fail(owner.ordinal, action);
}

ompmem_status copy_range(void* to, const void* from, size_t size, Handle* transfer) {
  if (size == 0) return OMPMEM_SUCCESS;
  const Interval target = checked_range(to, size), source = checked_range(from, size);
  if (target.empty() || source.empty()) return OMPMEM_ERROR_INVALID_ARGUMENT;
  if (target.overlaps(source))
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the %zu bytes at %p and at %p overlap; copy by way of another buffer", size, to,
                from);
  return pointers::copy(to, from, size, transfer);
}

}  // namespace
}  // namespace ompmem::api

using namespace ompmem;
using namespace ompmem::api;

OMPMEM_EXPORT ompmem_status ompmem_pin(void* address, size_t size, void** device_address) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  const ompmem_status status = pin(address, size, device_address);
  if (status != OMPMEM_SUCCESS && device_address) *device_address = nullptr;
  return status;
}

OMPMEM_EXPORT ompmem_status ompmem_unpin(void* address, size_t size) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  const Interval range = checked_range(address, size);
  return range.empty() ? OMPMEM_ERROR_INVALID_ARGUMENT : pins::unpin(range);
}

OMPMEM_EXPORT ompmem_status ompmem_prefetch(const void* address, size_t size, int device) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  return hint(address, size, device, "prefetch", [&](const Plugin& plugin, int owner, int target) {
    return !plugin.prefetch || plugin.prefetch(owner, address, size, target);
  });
}

OMPMEM_EXPORT ompmem_status ompmem_advise(const void* address, size_t size, ompmem_advice advice,
                                          int device) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  const int number = std::bit_cast<int>(advice);  // C may pass any.
  if (number < OMPMEM_ADVICE_READ_MOSTLY || number > OMPMEM_ADVICE_NOT_ACCESSED_BY)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "%d is no advice; pass an OMPMEM_ADVICE_ value",
                number);
  return hint(
      address, size, device, "take advice", [&](const Plugin& plugin, int owner, int target) {
        return !plugin.advise || plugin.advise(owner, address, size,
                                               static_cast<ompmem_plugin_advice>(number), target);
      });
}

OMPMEM_EXPORT ompmem_status ompmem_copy(void* to, const void* from, size_t size) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  return copy_range(to, from, size, nullptr);
}

OMPMEM_EXPORT ompmem_status ompmem_copy_start(void* to, const void* from, size_t size,
                                              ompmem_transfer* transfer) {
  return make_handle(transfer, [&](Handle& handle) { return copy_range(to, from, size, &handle); });
}

OMPMEM_EXPORT ompmem_status ompmem_copy_wait(ompmem_transfer transfer) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  return transfer ? pointers::finish_transfer(address_of(transfer)) : OMPMEM_SUCCESS;
}
