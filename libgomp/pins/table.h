// The counted table of the ranges that the program has pinned with ompmem_pin.
#pragma once

#include <ompmem.h>

#include <optional>

#include "libgomp/pins/interval.h"
#include "libgomp/support/address_index.h"

namespace ompmem::pins::table {

// Of the pinned ranges that hold the address, the one that reaches furthest. Any thread may ask.
std::optional<ompmem_range> find(const void* address);

// The rest is for one thread at a time.

struct Pin : AddressIndex::Entry {
  size_t count = 0;
  bool leans_on_neighbours = false;  // Part of it is pinned only by a page that it shares.
};
Pin* entry(Interval range);

// The lowest run of those pages that no pin touches; empty if there is none.
Interval first_untouched(Interval pages);

// Whether a pin overlaps the range, or leans on a page of it.
bool needs(Interval range);

void add(Pin& pin);
void remove(Pin& pin);

void forget_in_child();

}  // namespace ompmem::pins::table
