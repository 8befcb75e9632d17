#pragma once

#include <algorithm>

#include "libgomp/support/bits.h"
#include "libgomp/support/process.h"

namespace ompmem::pins {

// The addresses from `begin` up to `end`.
struct Interval {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  bool operator==(const Interval&) const = default;

  bool empty() const { return begin >= end; }
  size_t size() const { return end - begin; }
  char* base() const { return reinterpret_cast<char*>(begin); }

  bool holds(uintptr_t address) const { return begin <= address && address < end; }
  Interval within(Interval other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool overlaps(Interval other) const { return !within(other).empty(); }

  // The pages that it touches, and those that it fills.
  Interval pages() const { return {page_start(begin), align_up(end, system_page_size())}; }
  Interval whole_pages() const { return {align_up(begin, system_page_size()), page_start(end)}; }

 private:
  static uintptr_t page_start(uintptr_t address) { return address & -system_page_size(); }
};

}  // namespace ompmem::pins
