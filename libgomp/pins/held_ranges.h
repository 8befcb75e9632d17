// What ompmem itself has pinned for the program's pins, and must undo when they go: locked pages,
// or the driver's registrations. Memory that is pinned for another reason is never in here.
#pragma once

#include "libgomp/pins/interval.h"
#include "libgomp/support/failure.h"
#include "libgomp/support/ordered_set.h"

namespace ompmem::pins {

// The ranges are disjoint. Each page that they touch counts once against the budget.
class HeldRanges {
 public:
  // The lowest range that overlaps `bounds`, whole; the lowest part of `bounds` that none does.
  // Both are empty if there is none.
  Interval first_in(Interval bounds) const;
  Interval first_gap(Interval bounds) const;

  // Enters a range that is about to be pinned.
  Failure add(Interval range);
  void remove(Interval range);

  // Makes two ranges of the one that holds that page boundary. False if there is no memory.
  bool split_at(uintptr_t boundary);

 private:
  Interval* first_from(uintptr_t address) const;  // The first range that ends above it.
  Interval unshared_pages(Interval absent) const;

  OrderedSet<Interval, &Interval::end> ranges_;
};

}  // namespace ompmem::pins
