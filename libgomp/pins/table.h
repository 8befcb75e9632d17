// The counted table of the ranges that the program has pinned with ompmem_pin.
#pragma once

#include <ompmem.h>

#include <optional>
#include <span>

#include "libgomp/pins/interval.h"

namespace ompmem::pins::table {

// Of the pinned ranges that hold the address, the one that reaches furthest. Any thread may ask.
std::optional<ompmem_range> find(const void* address);

// A child has no pins.
void on_fork(ForkPhase phase);

// The rest is for one thread at a time.

struct Pin {
  Interval range;
  size_t count = 0;
  bool leans_on_neighbours = false;  // Part of it is pinned only by a page that it shares.
};
std::span<const Pin> all();

std::optional<Pin> entry(Interval range);

// False if there is no memory.
bool add(Interval range, bool leans_on_neighbours);
void remove(Interval range);

}  // namespace ompmem::pins::table
