#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace ompmem::heaps {

// Decides whether a request that pending blocks could meet gets a fence. At first it always does.
// But a program that frees each temporary before it allocates the next would then wait for the
// device every time, so after a long run of fences that released little, blocks may accumulate.
class FencePacing {
 public:
  void begin(size_t most_bytes) {
    most_bytes_ = most_bytes;
    poor_turns_ = 0;
    accumulates_ = false;
  }

  // Only these two need no lock.
  void note_free() { last_was_free_.store(true, std::memory_order_relaxed); }
  void note_request() {
    if (!last_was_free_.load(std::memory_order_relaxed)) return;
    last_was_free_.store(false, std::memory_order_relaxed);
    turns_.fetch_add(1, std::memory_order_relaxed);
  }

  bool is_worth_it(size_t blocks, size_t bytes) const {
    return !accumulates_ || blocks >= kGoodBatch || bytes >= most_bytes_;
  }

  void note_fence(size_t blocks) {
    const size_t turns = turns_.exchange(0, std::memory_order_relaxed);
    const bool is_poor = blocks < kFairBatch;
    poor_turns_ = is_poor ? poor_turns_ + std::max<size_t>(turns, 1) : 0;
    accumulates_ = accumulates_ || poor_turns_ >= kPatience;
  }

 private:
  static constexpr size_t kGoodBatch = 128;
  static constexpr size_t kFairBatch = 100;
  static constexpr size_t kPatience = 64;

  std::atomic<bool> last_was_free_{false};
  std::atomic<size_t> turns_{0};  // From freeing to allocating, since the last fence.
  size_t most_bytes_ = 0;
  size_t poor_turns_ = 0;
  bool accumulates_ = false;
};

}  // namespace ompmem::heaps
