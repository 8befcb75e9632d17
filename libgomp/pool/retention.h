#pragma once

#include <algorithm>

#include "libgomp/support/process.h"

namespace ompmem::pool {

// Learns how much free memory a heap should keep beyond its policy's: as much as it gave back and
// then had to fetch again. What stays unused for a while is forgotten, and that while doubles
// whenever forgetting proves wrong.
class Retention {
 public:
  size_t learned() const { return learned_; }
  bool would_refetch(size_t bytes) const { return bytes <= given_back_; }
  bool has_expired(Milliseconds idle_time) const { return idle_time > patience_; }

  void gave_back(size_t bytes) { given_back_ += bytes; }

  void forgot(size_t bytes) {
    learned_ -= std::min(learned_, bytes);
    given_back_ += bytes;
    forgetting_on_trial_ = true;
  }

  void fetched(size_t bytes) {
    const size_t again = std::min(bytes, given_back_);
    given_back_ -= again;
    learned_ += again;
    if (again != 0 && forgetting_on_trial_) {
      patience_ = std::min(2 * patience_, kLongestPatience);
      forgetting_on_trial_ = false;
    }
  }

 private:
  static constexpr Milliseconds kLongestPatience = 3'600'000;

  size_t learned_ = 0;
  size_t given_back_ = 0;
  Milliseconds patience_ = 10'000;
  bool forgetting_on_trial_ = false;
};

}  // namespace ompmem::pool
