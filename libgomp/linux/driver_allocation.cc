#include "libgomp/linux/driver_allocation.h"

#include <atomic>
#include <utility>

#include "libgomp/device/usm.h"
#include "libgomp/linux/budget.h"
#include "libgomp/numa/binding.h"
#include "libgomp/support/metadata.h"
#include "libgomp/target.h"

namespace ompmem::linux {
namespace {

using pool::Outcome;

// A stack that is only ever emptied whole, so it needs no lock.
constinit std::atomic<DriverAllocation*> abandoned{nullptr};

Outcome ask_driver(DriverAllocation& wanted) {
  bool driver_error = false;
  tracing::Call call(tracing::Type::kAcquire);
  if (!wanted.kind.pinned)
    wanted.memory = device::gomp_usm_alloc(wanted.kind.device, wanted.size);
  else if (const numa::BesideGpu beside_gpu;
           !gomp_page_locked_host_alloc(&wanted.memory, wanted.size, &driver_error))
    return Outcome::kError;
  call.end(wanted.memory != nullptr, traced_as(wanted.kind), tracing::Source::kDriver,
           wanted.memory, wanted.size);
  if (wanted.memory && wanted.kind.home != Home::kAnywhere)
    device::gomp_usm_prefer(wanted.kind.device, wanted.memory, wanted.size,
                            wanted.kind.home == Home::kHost);
  return wanted.memory ? Outcome::kDone : driver_error ? Outcome::kError : Outcome::kNoMemory;
}

bool give_back(DriverAllocation* allocation) {
  const Kind kind = allocation->kind;
  tracing::Call call(tracing::Type::kRelease);
  const bool freed = kind.pinned ? gomp_page_locked_host_free(allocation->memory)
                                 : device::gomp_usm_free(kind.device, allocation->memory);
  call.end(freed, traced_as(kind), tracing::Source::kDriver, allocation->memory, allocation->size);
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

Outcome driver_alloc(Kind kind, size_t size, DriverAllocation*& allocation) {
  retry_abandoned();
  if (kind.pinned && !reserve_pinned(size)) return Outcome::kNoMemory;
  allocation = metadata::create<DriverAllocation>(DriverAllocation{kind, size});
  const Outcome outcome = allocation ? ask_driver(*allocation) : Outcome::kNoMemory;
  if (outcome == Outcome::kDone) return outcome;
  if (kind.pinned) unreserve_pinned(size);
  if (allocation) driver_forget(allocation);
  return outcome;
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
