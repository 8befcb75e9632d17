// Tells a mapping of the client's from a later one at the same address, which probing the address
// cannot.  The mark is MADV_RANDOM: the kernel keeps it with the mapping, and it is only a hint
// about paging.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_MAPPINGS_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_MAPPINGS_H

#include <cstdint>
#include <vector>

namespace sim {

// Whole pages.
struct Interval {
  uintptr_t begin;
  uintptr_t end;
};

void mark(Interval pages);

// In ascending order, with neighbours joined.
std::vector<Interval> marked_intervals();

}  // namespace sim

#endif
