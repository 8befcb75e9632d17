#include "libgomp/pins/held_ranges.h"

#include "libgomp/linux/budget.h"
#include "libgomp/linux/refusal.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/last_error.h"

namespace ompmem::pins {

Interval* HeldRanges::first_from(uintptr_t address) const {
  return ranges_.first_where([=](Interval held) { return held.end > address; });
}

Interval HeldRanges::first_in(Interval bounds) const {
  const Interval* held = first_from(bounds.begin);
  return held && held->overlaps(bounds) ? *held : Interval{};
}

Interval HeldRanges::first_gap(Interval bounds) const {
  for (Interval held; !(held = first_in(bounds)).empty(); bounds.begin = held.end)
    if (held.begin > bounds.begin) return {bounds.begin, held.begin};
  return bounds.empty() ? Interval{} : bounds;
}

Interval HeldRanges::unshared_pages(Interval absent) const {
  Interval pages = absent.pages();
  if (!first_in({pages.begin, absent.begin}).empty()) pages.begin += system_page_size();
  if (!first_in({absent.end, pages.end}).empty()) pages.end -= system_page_size();
  return pages.empty() ? Interval{} : pages;
}

Failure HeldRanges::add(Interval range) {
  const Interval pages = unshared_pages(range);
  const size_t resident = os::resident_bytes(pages.base(), pages.size());
  if (const Failure failure =
          pages.empty() ? Failure{} : linux::reserve_pinned(pages.size(), resident))
    return linux::describe_refusal({.pinned = true}, range.size(), failure);
  if (ranges_.insert(range)) return {};
  linux::unreserve_pinned(pages.size());
  return fail_for_metadata();
}

void HeldRanges::remove(Interval range) {
  ranges_.erase(first_from(range.begin));
  linux::unreserve_pinned(unshared_pages(range).size());
}

bool HeldRanges::split_at(uintptr_t boundary) {
  Interval* held = first_from(boundary);
  if (!held || held->begin >= boundary) return true;
  if (!ranges_.insert({held->begin, boundary})) return false;
  held->begin = boundary;
  return true;
}

}  // namespace ompmem::pins
