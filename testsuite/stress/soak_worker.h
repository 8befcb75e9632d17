// The soak's load. It stamps a word of each page where the model fills every byte, and leaves the
// model itself to forked children.
#pragma once

#include <atomic>

#include "testsuite/stress/choices.h"
#include "testsuite/stress/entry_points.h"

namespace ompmem::stress {

struct StampedBlock {
  uint64_t* words = nullptr;
  size_t size = 0;
  uint64_t stamp = 0;
  Handle allocator = kNullAllocator;  // Null if a fallback or a destruction may make it unfit.
};

// What the workers share.
struct Commons {
  static constexpr size_t kPoolBytes = 4 << 20;
  struct alignas(64) Mailbox {
    std::atomic_flag busy;
    StampedBlock block;
  };

  Commons();
  size_t live_bytes() const;
  void free_all();

  Handle aligned, pool, pinned_or_ordinary;
  Mailbox mailboxes[256];
  std::atomic<size_t> refusals{0}, forks{0};
};

// Its blocks outlive the threads that run it.
class alignas(64) Worker {
 public:
  static constexpr size_t kBatch = 4096;

  Worker(Commons& commons, uint64_t seed) : commons_(commons), choices_(seed) {}

  // Makes kBatch calls that allocate, reallocate or free. Some numbers also fork or trim.
  void run_batch(size_t number);
  size_t live_bytes() const;
  void free_all();

 private:
  size_t pick_size(bool pinned);
  void allocate(StampedBlock& block, Handle passing);
  void reallocate(StampedBlock& block);
  void hand_over(StampedBlock& block);
  void fork_child();

  Commons& commons_;
  Choices choices_;
  StampedBlock blocks_[256];
};

}  // namespace ompmem::stress
