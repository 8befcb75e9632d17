#include "libgomp/device/usm_ranges.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/table.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/list.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/ordered_set.h"
#include "libgomp/support/shelter.h"

namespace ompmem::device::usm_ranges {

constinit std::atomic<size_t> count{0};

namespace {

struct Range {
  char* base;
  size_t size;
  int type;
  uint64_t associated;  // A bit for each device.
  Links<Range> links{};
};

// A forked child has no devices and starts afresh, so these locks are not held across fork.
struct State {
  Mutex libgomp_mutex{LockRank::kUsmAssociations};  // Held while libgomp is told of a change.
  Mutex mutex{LockRank::kUsmRanges};                // Guards the rest.
  OrderedSet<Range, &Range::base> ranges;
  List<Range> by_age;
  // For each device, the youngest range that it is done with; it is done with all older ones too.
  Range* last_seen[kMostDevices] = {};
};
constinit State state;
constinit std::atomic<bool> exiting{false};
constinit std::atomic<uint64_t> up_to_date{0};  // A bit for each device that has all its ranges.

Range* find(const void* address) {
  Range* range =
      state.ranges.first_where([=](const Range& it) { return address < it.base + it.size; });
  return range && range->base <= address ? range : nullptr;
}

void erase(Range* range) {
  Range* const older = range == state.by_age.front() ? nullptr : range->links.previous;
  std::ranges::replace(state.last_seen, range, older);
  state.by_age.remove(range);
  state.ranges.erase(range);
  --count;
}

}  // namespace

bool contains(const void* address) {
  const Lock lock(state.mutex);
  return find(address) != nullptr;
}

bool add(void* base, size_t size, const Plugin& plugin) {
  const Range range{static_cast<char*>(base), size, plugin.get_type ? plugin.get_type() : 0, 0};
  const Lock lock(state.mutex);
  Range* const added = state.ranges.insert(range);
  if (!added) return false;
  state.by_age.push_back(added);
  ++count;
  up_to_date = 0;
  return true;
}

bool remove(void* base) {
  if (exiting) return false;
  const Lock libgomp_lock(state.libgomp_mutex);
  uint64_t associated = 0;
  {
    const Lock lock(state.mutex);
    if (Range* range = find(base); range && range->base == base) {
      associated = range->associated;
      erase(range);
    }
  }
  const DriverScope scope;
  for (; associated != 0; associated &= associated - 1)
    sheltered(
        [&] { runtimes::libgomp()->target_disassociate_ptr(base, std::countr_zero(associated)); });
  return true;
}

Device::Device(int number) : number_(number) {
  // libgomp's devices never change, and finding one takes the loader's lock.
  if (number < 0 || number >= kMostDevices ||
      (!table[number].in_libgomp.is_known() && number >= count_in_libgomp()))
    return;
  const std::optional<LibgompDevice>& device = table[number].in_libgomp.get(libgomp_device, number);
  if (!device) return;
  type_ = device->type;
  defers_ = device->defers;
}

bool Device::shares(const void* address, size_t size) const {
  const Lock lock(state.mutex);
  const Range* range = find(address);
  return range && range->type == type_ &&
         size <= range->size - (static_cast<const char*>(address) - range->base);
}

void Device::associate_ranges() const {
  const uint64_t bit = uint64_t{1} << number_;
  if ((up_to_date & bit) != 0) return;
  const auto next_new = [&]() -> Range* {
    const Lock lock(state.mutex);
    Range*& seen = state.last_seen[number_];
    while (Range* range = seen ? state.by_age.next(seen) : state.by_age.front()) {
      if (range->type == type_ && (range->associated & bit) == 0) return range;
      seen = range;
    }
    up_to_date |= bit;
    return nullptr;
  };
  if (!next_new()) return;

  // Registered after libgomp's own handler, so run before it.
  static constinit Once exit_handler;
  exit_handler.run([] { atexit([] { exiting = true; }); });
  const DriverScope scope;
  // This opens the device. libgomp exits if that fails, which it must not do under our lock.
  sheltered([&] { runtimes::libgomp()->target_is_present(this, number_); });
  const Lock libgomp_lock(state.libgomp_mutex);
  while (Range* range = next_new()) {
    // A device that shares all the host's memory answers EINVAL, and needs nothing.
    const int error = runtimes::libgomp()->target_associate_ptr(range->base, range->base,
                                                                range->size, 0, number_);
    trace("associate %zu bytes at %p with device %d: %d", range->size, range->base, number_, error);
    const Lock lock(state.mutex);
    range->associated |= bit;
  }
}

Pin::Pin() { state.libgomp_mutex.lock(); }

Pin::~Pin() { state.libgomp_mutex.unlock(); }

void forget_in_child() {
  std::construct_at(&state);
  count = 0;
}

}  // namespace ompmem::device::usm_ranges
