#include "libgomp/mapping/presence.h"

#include <atomic>
#include <utility>

#include "libgomp/mapping/entries.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/mutex.h"

namespace ompmem::mapping::presence {
namespace {

using Place = std::pair<int, uintptr_t>;

struct Mapped {
  int device;
  uintptr_t begin;
  uintptr_t end;
  size_t references;
  Step last_step;
};

constinit std::atomic<Step> steps{0};
constinit Mutex mutex{LockRank::kPresence};
constinit Buffer<Mapped> table;  // By device and address. None overlap.

// The entries that overlap the item, or an empty run where it would go.
std::span<Mapped> overlapping(const Item& item) {
  const uintptr_t begin = address_of(item.address);
  Mapped* const first =
      std::ranges::upper_bound(table, Place{item.device, begin}, {}, [](const Mapped& it) {
        return Place{it.device, it.end};
      });
  Mapped* last = first;
  while (last != table.end() && last->device == item.device &&
         last->begin < begin + std::max<size_t>(item.size, 1))
    ++last;
  return {first, last};
}

void erase_unused(std::span<Mapped> run) {
  const auto is_unused = [](const Mapped& it) { return it.references == 0; };
  const size_t unused = run.end() - std::remove_if(run.begin(), run.end(), is_unused);
  table.erase(run.data() + run.size() - unused - table.begin(), unused);
}

}  // namespace

Step next_step() { return ++steps; }

State state_of(const Item& item) {
  const Lock lock(mutex);
  const std::span<Mapped> run = overlapping(item);
  if (run.empty()) return State::kUnknown;
  return std::ranges::any_of(run, &Mapped::references) ? State::kPresent : State::kAbsent;
}

bool retain(const Item& item, Step step) {
  const Lock lock(mutex);
  for (Mapped& known : overlapping(item)) {
    if (known.references == 0) continue;
    if (std::exchange(known.last_step, step) != step) ++known.references;
    return false;
  }
  if (item.size == 0) return false;
  erase_unused(overlapping(item));
  const uintptr_t begin = address_of(item.address);
  const Mapped fresh{item.device, begin, begin + item.size, 1, step};
  require_memory(table.insert(overlapping(item).data() - table.begin(), {&fresh, 1}));
  return true;
}

bool release(const Item& item, Step step, bool deletes) {
  const Lock lock(mutex);
  for (Mapped& known : overlapping(item)) {
    if (known.references == 0 && known.last_step != step) continue;
    if (std::exchange(known.last_step, step) != step) --known.references;
    if (deletes) known.references = 0;
    return known.references == 0;
  }
  return false;
}

void settle(const Item& item) {
  const Lock lock(mutex);
  erase_unused(overlapping(item));
}

void on_fork(ForkPhase phase) { mutex.hold_across_fork(phase); }

}  // namespace ompmem::mapping::presence
