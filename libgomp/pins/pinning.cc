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
constinit Mutex mutex{LockRank::kPinning};
constinit HeldRanges held;

Failure acquire(const PageLocker& locker, Interval range, void** device_address,
                bool& leans_on_neighbours) {
  if (locker.uses_mlock()) {
    if (device_address) *device_address = range.base();
    return page_locks::acquire(held, range);
  }
  const DriverScope scope;
  Registrations registrations(held, *locker.plugin, locker.device);
  const Failure failure = registrations.acquire(range);
  leans_on_neighbours = registrations.leans_on_neighbours();
  if (failure || !device_address) return failure;
  return registrations.find_device_address(range, *device_address);
}

Failure release(const PageLocker& locker, Interval range) {
  if (locker.uses_mlock()) return page_locks::release(held, range);
  const DriverScope scope;
  return Registrations(held, *locker.plugin, locker.device).release(range);
}

bool count_pin(Interval range, bool leans_on_neighbours) {
  table::Pin* pin = table::entry(range);
  if (!pin) {
    if (!(pin = metadata::create<table::Pin>())) return false;
    pin->end = (pin->begin = range.base()) + range.size();
    table::add(*pin);
  }
  ++pin->count;
  pin->leans_on_neighbours |= leans_on_neighbours;
  return true;
}

void end_call(tracing::Call& call, Failure failure, Interval range) {
  call.end(!failure, {.pinned = true},
           page_locker().uses_mlock() ? tracing::Source::kMlock : tracing::Source::kDriver,
           range.base(), range.size());
}

}  // namespace

Failure pin(Interval range, void** device_address) {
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
  Failure failure = acquire(locker, range, device_address, leans_on_neighbours);
  if (!failure && !count_pin(range, leans_on_neighbours)) failure = fail_for_metadata();
  end_call(call, failure, range);
  const Failure undoing = failure ? release(locker, range) : Failure{};
  return undoing ? undoing : failure;
}

ompmem_status unpin(Interval range) {
  const Lock lock(mutex);
  table::Pin* pin = table::entry(range);
  if (!pin)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the %zu bytes at %p are not pinned; unpin once for each ompmem_pin of this "
                "process, with the same address and size",
                range.size(), range.base());
  tracing::Call call(tracing::Type::kUnpin);
  Failure failure;
  if (pin->count > 1) {
    --pin->count;
  } else {
    table::remove(*pin);
    failure = release(page_locker(), range);
    failure ? table::add(*pin) : metadata::destroy(pin);
  }
  end_call(call, failure, range);
  return failure.status;
}

void forget_in_child() {
  mutex.reset_in_child();
  held = {};
  table::forget_in_child();
  forget_registrations_in_child();
}

}  // namespace ompmem::pins
