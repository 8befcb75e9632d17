#include "libgomp/pins/pinning.h"

#include "libgomp/os/mapping.h"
#include "libgomp/pins/page_locks.h"
#include "libgomp/pins/registrations.h"
#include "libgomp/pins/table.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/mutex.h"
#include "libgomp/target.h"
#include "libgomp/tracing/events.h"

namespace ompmem::pins {
namespace {

// Held over driver calls, so not across fork: the child starts afresh.
constinit Mutex mutex;
constinit HeldRanges held;

ompmem_status acquire(const PageLocker& locker, Interval range, void** device_address,
                      bool& leans_on_neighbours) {
  if (locker.uses_mlock()) {
    if (device_address) *device_address = range.base();
    return page_locks::acquire(held, range);
  }
  const DriverScope scope;
  Registrations registrations(held, *locker.plugin, locker.device);
  const ompmem_status status = registrations.acquire(range);
  leans_on_neighbours = registrations.leans_on_neighbours();
  if (status != OMPMEM_SUCCESS || !device_address) return status;
  return registrations.find_device_address(range, *device_address);
}

ompmem_status release(const PageLocker& locker, Interval range) {
  if (locker.uses_mlock()) return page_locks::release(held, range);
  const DriverScope scope;
  return Registrations(held, *locker.plugin, locker.device).release(range);
}

void end_call(tracing::Call& call, ompmem_status status, Interval range) {
  call.end(status == OMPMEM_SUCCESS, {tracing::Kind::kPinned},
           page_locker().uses_mlock() ? tracing::Source::kMlock : tracing::Source::kDriver,
           range.base(), range.size());
}

}  // namespace

ompmem_status pin(Interval range, void** device_address) {
  if (!os::is_mapped(range.pages().base(), range.pages().size()))
    return fail(
        OMPMEM_ERROR_INVALID_ARGUMENT,
        "cannot pin the %zu bytes at %p: not all are mapped; check the address and the size",
        range.size(), range.base());
  const PageLocker locker = page_locker();
  if (locker.unavailable)
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "nothing can pin memory, as OMPMEM_PLUGIN cannot be met; correct it or unset it");
  const Lock lock(mutex);
  bool leans_on_neighbours = false;
  tracing::Call call(tracing::Type::kPin);
  ompmem_status status = acquire(locker, range, device_address, leans_on_neighbours);
  if (status == OMPMEM_SUCCESS && !table::add(range, leans_on_neighbours))
    status = fail_for_metadata();
  end_call(call, status, range);
  if (status == OMPMEM_SUCCESS) return status;
  const ompmem_status undone = release(locker, range);
  return undone == OMPMEM_SUCCESS ? status : undone;
}

ompmem_status unpin(Interval range) {
  const Lock lock(mutex);
  const std::optional<table::Pin> pin = table::entry(range);
  if (!pin)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the %zu bytes at %p are not pinned; unpin once for each ompmem_pin of this "
                "process, with the same address and size",
                range.size(), range.base());
  table::remove(range);
  tracing::Call call(tracing::Type::kUnpin);
  const ompmem_status status = pin->count == 1 ? release(page_locker(), range) : OMPMEM_SUCCESS;
  end_call(call, status, range);
  // The table has kept the room for it.
  if (status != OMPMEM_SUCCESS) table::add(range, pin->leans_on_neighbours);
  return status;
}

void forget_in_child() {
  new (&mutex) Mutex;
  held = {};
}

}  // namespace ompmem::pins
