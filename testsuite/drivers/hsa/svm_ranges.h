// The SVM attributes of the client's pages.

#ifndef OMPMEM_TESTSUITE_DRIVERS_HSA_SVM_RANGES_H
#define OMPMEM_TESTSUITE_DRIVERS_HSA_SVM_RANGES_H

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "testsuite/drivers/common/mappings.h"

namespace sim::hsa {

struct SvmAttributes {
  std::map<uint64_t, uint64_t> values;  // By attribute, for those that are not about access.
  std::map<uint64_t, uint64_t> access;  // The attribute that was last set, by agent handle.
  bool by_lock = false;                 // A lock has set some, so the pages are not SIM_MANAGED.

  bool operator==(const SvmAttributes&) const = default;
};

struct SvmRange {
  Interval pages;
  SvmAttributes attributes;
};

// The ranges are disjoint, and only as recent as the last drop_unmapped().
class SvmRanges {
 public:
  void drop_unmapped();
  // Lays the changes over the attributes that the pages have.
  void apply(Interval pages, const SvmAttributes& changes);

  std::vector<SvmRange> overlapping(Interval interval) const;
  size_t bytes_within(Interval interval) const;

 private:
  std::vector<SvmRange> ranges_;  // In ascending order.
};

}  // namespace sim::hsa

#endif
