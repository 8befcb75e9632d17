#include "libgomp/linux/driver_allocation.h"

#include <atomic>
#include <utility>

#include "libgomp/device/usm.h"
#include "libgomp/linux/budget.h"
#include "libgomp/numa/binding.h"
#include "libgomp/support/metadata.h"
#include "libgomp/target.h"
#include "libgomp/tracing/events.h"

namespace ompmem::linux {
namespace {

// A stack that is only ever emptied whole, so it needs no lock.
constinit std::atomic<DriverAllocation*> abandoned{nullptr};

Failure ask_driver(DriverAllocation& wanted) {
  Failure failure;
  tracing::Call call(tracing::Type::kAcquire);
  if (wanted.kind.pinned) {
    const numa::BesideGpu beside_gpu;
    failure = gomp_page_locked_host_alloc(&wanted.memory, wanted.size);
  } else if (!(wanted.memory = device::gomp_usm_alloc(wanted.kind.device, wanted.size))) {
    failure = Failure::shortage(Cause::kSource);
  }
  call.end(!failure, wanted.kind, tracing::Source::kDriver, wanted.memory, wanted.size);
  if (!failure && wanted.kind.home != Home::kAnywhere)
    device::gomp_usm_prefer(wanted.kind.device, wanted.memory, wanted.size,
                            wanted.kind.home == Home::kHost);
  return failure;
}

bool give_back(DriverAllocation* allocation) {
  const MemoryKind kind = allocation->kind;
  tracing::Call call(tracing::Type::kRelease);
  const bool freed = kind.pinned ? gomp_page_locked_host_free(allocation->memory)
                                 : device::gomp_usm_free(kind.device, allocation->memory);
  call.end(freed, kind, tracing::Source::kDriver, allocation->memory, allocation->size);
  if (!freed) return false;
  if (kind.pinned) unreserve_pinned(allocation->size);
  driver_forget(allocation);
  return true;
}

void retry_abandoned() {
  if (!abandoned || plugins::were_dropped() || plugins::drivers_are_closing()) return;
  for (DriverAllocation* rest = abandoned.exchange(nullptr); rest;)
    driver_abandon(std::exchange(rest, rest->next_abandoned));
}

}  // namespace

Failure driver_alloc(MemoryKind kind, size_t size, DriverAllocation*& allocation) {
  retry_abandoned();
  if (const Failure failure = kind.pinned ? reserve_pinned(size) : Failure{}) return failure;
  allocation = metadata::create<DriverAllocation>(DriverAllocation{kind, size});
  const Failure failure = allocation ? ask_driver(*allocation) : kNoRecords;
  if (!failure) return failure;
  if (kind.pinned) unreserve_pinned(size);
  if (allocation) driver_forget(allocation);
  return failure;
}

bool driver_free(DriverAllocation* allocation) {
  retry_abandoned();
  return give_back(allocation);
}

void driver_abandon(DriverAllocation* allocation) {
  if (give_back(allocation)) return;
  allocation->next_abandoned = abandoned;
  while (!abandoned.compare_exchange_weak(allocation->next_abandoned, allocation)) continue;
}

void driver_forget(DriverAllocation* allocation) { metadata::destroy(allocation); }

}  // namespace ompmem::linux
