#pragma once

#include <algorithm>

#include "libgomp/support/process.h"

namespace ompmem::pool {

// Learns how much free memory a heap should keep beyond its policy's: as much as it gave back and
// then had to fetch again, but never so much that the heap exceeds its peak use by more than half.
// What stays unused for a while is forgotten, and that while doubles whenever forgetting proves
// wrong.
class Retention {
 public:
  // `in_use` counts the chunks that are not idle.
  void note_use(size_t in_use) { peak_ = std::max(peak_, in_use); }
  size_t allowance(size_t in_use) const {
    return std::min(learned_, ceiling() - std::min(ceiling(), in_use));
  }

  bool would_refetch(size_t bytes) const { return bytes <= given_back_; }
  bool has_expired(Milliseconds idle_time) const { return idle_time > patience_; }

  void gave_back(size_t bytes) { given_back_ = std::min(given_back_ + bytes, ceiling()); }

  void forgot(size_t bytes) {
    learned_ -= std::min(learned_, bytes);
    gave_back(bytes);
    forgetting_on_trial_ = true;
  }

  void fetched(size_t bytes) {
    const size_t again = std::min(bytes, given_back_);
    given_back_ -= again;
    learned_ = std::min(learned_ + again, ceiling());
    if (again != 0 && forgetting_on_trial_) {
      patience_ = std::min(2 * patience_, kLongestPatience);
      forgetting_on_trial_ = false;
    }
  }

 private:
  static constexpr Milliseconds kLongestPatience = 3'600'000;

  size_t ceiling() const { return peak_ + peak_ / 2; }

  size_t peak_ = 0;
  size_t learned_ = 0;
  size_t given_back_ = 0;
  Milliseconds patience_ = 10'000;
  bool forgetting_on_trial_ = false;
};

}  // namespace ompmem::pool
