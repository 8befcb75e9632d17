// The counted table of the ranges that the program has pinned with ompmem_pin.
#pragma once

#include <ompmem.h>

#include <optional>

#include "libgomp/pins/interval.h"
#include "libgomp/support/address_index.h"
#include "libgomp/support/list.h"

namespace ompmem::pins::table {

// Of the pinned ranges that hold the address, the one that reaches furthest. Any thread may ask.
std::optional<ompmem_range> find(const void* address);

// The rest is for one thread at a time.

struct Pin : AddressIndex::Entry {
  size_t count = 0;
  bool leans_on_neighbours = false;  // Part of it is pinned only by a page that it shares.
  Links<Pin> links;

  Interval range() const { return {address_of(begin), address_of(end)}; }
};
const List<Pin>& all();
Pin* entry(Interval range);

void add(Pin& pin);
void remove(Pin& pin);

void forget_in_child();

}  // namespace ompmem::pins::table
