#include "libgomp/pins/registrations.h"

#include "libgomp/linux/refusal.h"
#include "libgomp/pins/table.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/metadata.h"

namespace ompmem::pins {
namespace {

constinit AddressIndex registered;

}  // namespace

size_t uniform_size(const char* begin, size_t size) {
  if (registered.empty()) return size;
  if (const AddressIndex::Found around = registered.find(begin))
    return std::min<size_t>(size, around.end - begin);
  char* const from = const_cast<char*>(begin);
  const AddressIndex::Found next = registered.first_from(from, from);
  return next ? std::min<size_t>(size, next.begin - begin) : size;
}

void forget_registrations_in_child() { registered.clear(); }

// The memory around the address that the driver has pinned for somebody else; empty if none.
Failure Registrations::find_foreign(uintptr_t address, Interval& foreign) const {
  foreign = {};
  ompmem_plugin_allocation found{};
  void* const pointer = reinterpret_cast<void*>(address);
  if (plugin_.query_pointer && !plugin_.query_pointer(pointer, &found))
    return plugin_.fail(device_, "describe an address");
  if (found.memory == OMPMEM_PLUGIN_UNKNOWN) return {};
  if (found.memory != OMPMEM_PLUGIN_PINNED)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "cannot pin a range that runs into USM or device memory at %p; check its size",
                pointer);
  // A driver may report one of ours by its whole pages.
  const Interval reported{address_of(found.base), address_of(found.base) + found.size};
  if (reported.holds(address) && held_.first_in(reported).pages() != reported) foreign = reported;
  return {};
}

// Shortens a gap, whose first byte is nobody's, to what lies before the foreign memory that is seen
// at every stride and in the last byte.
Failure Registrations::cut_at_foreign(Interval& gap, size_t stride) const {
  for (uintptr_t at = gap.begin; at != gap.end - 1;) {
    at += std::min(stride, gap.end - 1 - at);
    Interval foreign;
    if (const Failure failure = find_foreign(at, foreign)) return failure;
    if (foreign.begin <= gap.begin) continue;
    gap.end = foreign.begin;
    at = gap.begin;
  }
  return {};
}

Failure Registrations::try_register(Interval range, bool& is_taken) {
  is_taken = false;
  auto* const entry = metadata::create<AddressIndex::Entry>(
      AddressIndex::Entry{range.base(), range.base() + range.size(), nullptr});
  if (!entry) return fail_for_metadata();
  if (const Failure failure = held_.add(range)) return metadata::destroy(entry), failure;
  if (plugin_.host_register(device_, range.base(), range.size(), &is_taken)) {
    registered.insert(*entry);
    plugins::note_driver_in_use();
    return {};
  }
  metadata::destroy(entry);
  held_.remove(range);
  const Failure failure = plugin_.fail(device_, "pin a buffer");
  if (!failure.is_shortage()) return failure;
  return linux::describe_refusal({.pinned = true}, range.size(), Failure::shortage(Cause::kSource));
}

// Pins a gap from its start, and moves its end to where that stopped.
Failure Registrations::register_front(Interval& gap) {
  if (!plugin_.host_register || !plugin_.host_unregister)
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "the %s plugin cannot pin a buffer in place; allocate pinned memory, or set "
                "OMPMEM_PLUGIN=none to use mlock",
                plugin_.name);
  bool is_taken = false;
  Failure failure;
  // Only an objection warrants a question about every page.
  for (const size_t stride : {gap.size(), system_page_size()}) {
    if ((failure = cut_at_foreign(gap, stride))) return failure;
    failure = try_register(gap, is_taken);
    if (!is_taken) return failure;
  }
  // This driver lets no two registrations share a page, so the end pages may be pinned already.
  const Interval whole = gap.whole_pages();
  for (const Interval trimmed : {Interval{whole.begin, gap.end}, {gap.begin, whole.end}, whole}) {
    if (trimmed.empty() || trimmed == gap) continue;
    failure = try_register(trimmed, is_taken);
    leans_ = leans_ || !failure;
    if (!is_taken) return failure;
  }
  if (!whole.empty()) return failure;
  leans_ = true;
  return {};
}

Failure Registrations::acquire(Interval range) {
  for (Interval gap; !(gap = held_.first_gap(range)).empty();) {
    Interval foreign;
    if (const Failure failure = find_foreign(gap.begin, foreign)) return failure;
    if (const Failure failure = foreign.empty() ? register_front(gap) : Failure{}) return failure;
    range.begin = foreign.empty() ? gap.end : foreign.end;
  }
  return {};
}

Failure Registrations::find_device_address(Interval range, void*& address) const {
  if (!plugin_.host_device_address)
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "the %s plugin tells no device addresses; pass null for device_address",
                plugin_.name);
  for (Interval rest = range; !rest.empty();) {
    Interval piece = held_.first_in({rest.begin, rest.begin + 1});
    if (const Failure failure = piece.empty() ? find_foreign(rest.begin, piece) : Failure{})
      return failure;
    void* mapped = nullptr;  // Of the piece's start, as another's may overlap its middle.
    if (!piece.empty() && !plugin_.host_device_address(device_, piece.base(), &mapped))
      return plugin_.fail(device_, "give its address for a buffer");
    if (rest == range) address = static_cast<char*>(mapped) + (range.begin - piece.begin);
    if (piece.empty() || address_of(mapped) - piece.begin != address_of(address) - range.begin)
      return fail(OMPMEM_ERROR_UNSUPPORTED,
                  "the %zu bytes at %p meet memory that was pinned before, and are not in one "
                  "piece on the device; pin the whole buffer first, or pass null for "
                  "device_address",
                  range.size(), range.base());
    rest.begin = piece.end;
  }
  return {};
}

Failure Registrations::release(Interval range) {
  Interval rest = range.pages();
  for (Interval ours; !(ours = held_.first_in(rest)).empty(); rest.begin = ours.end) {
    if (table::needs(ours)) continue;
    if (!plugins::drivers_are_closing() && !plugin_.host_unregister(device_, ours.base()))
      return plugin_.fail(device_, "unpin a buffer");
    held_.remove(ours);
    AddressIndex::Entry* const entry = registered.find(ours.base()).original;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): every held range has an entry.
    registered.erase(*entry);
    metadata::destroy(entry);
  }
  return {};
}

}  // namespace ompmem::pins
