#include "libgomp/pins/table.h"

#include <atomic>

#include "libgomp/support/buffer.h"
#include "libgomp/support/mutex.h"

namespace ompmem::pins::table {
namespace {

// Keeps find() from a table that is changing. Not held across fork: the child starts afresh.
constinit Mutex mutex;
constinit Buffer<Pin> table;
constinit std::atomic<bool> any{false};

Pin* entry_of(Interval range) {
  Pin* pin = std::ranges::find(table, range, &Pin::range);
  return pin != table.end() ? pin : nullptr;
}

}  // namespace

std::optional<ompmem_range> find(const void* address) {
  if (!any.load(std::memory_order_relaxed)) return std::nullopt;
  const Lock lock(mutex);
  Interval best;
  for (const Pin& pin : table)
    if (pin.range.holds(address_of(address)) &&
        std::pair(pin.range.end, pin.range.size()) > std::pair(best.end, best.size()))
      best = pin.range;
  if (best.empty()) return std::nullopt;
  return ompmem_range{best.base(), best.size()};
}

void on_fork(ForkPhase phase) {
  if (phase != ForkPhase::kInChild) return;
  new (&mutex) Mutex;
  table = {};
  any = false;
}

std::span<const Pin> all() { return {table.begin(), table.size()}; }

std::optional<Pin> entry(Interval range) {
  const Pin* pin = entry_of(range);
  return pin ? std::optional(*pin) : std::nullopt;
}

bool add(Interval range, bool leans_on_neighbours) {
  const Lock lock(mutex);
  if (Pin* pin = entry_of(range)) {
    ++pin->count;
    pin->leans_on_neighbours |= leans_on_neighbours;
  } else if (!table.append({range, 1, leans_on_neighbours})) {
    return false;
  }
  any = true;
  return true;
}

void remove(Interval range) {
  const Lock lock(mutex);
  if (--entry_of(range)->count == 0) table.erase_if([](const Pin& pin) { return pin.count == 0; });
  any = table.size() != 0;
}

}  // namespace ompmem::pins::table
