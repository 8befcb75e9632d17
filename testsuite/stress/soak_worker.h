// The soak's load. It stamps a word of each page where the model fills every byte, and leaves the
// model itself to forked children.
#pragma once

#include <atomic>
#include <optional>

#include "testsuite/stress/choices.h"
#include "testsuite/stress/entry_points.h"
#include "testsuite/stress/soak_gpu.h"
#include "testsuite/stress/soak_pools.h"

namespace ompmem::stress {

struct StampedBlock {
  uint64_t* words = nullptr;
  size_t size = 0;
  uint64_t stamp = 0;
  Handle allocator = kNullAllocator;  // Null if a fallback or a destruction may make it unfit.
  const SharedPool* pool = nullptr;   // If it was asked of one.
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

  SharedPools pools;
  Handle aligned, pool, pinned_or_ordinary, small_then_fenced;
  Mailbox mailboxes[256];
  std::atomic<size_t> refusals{0}, forks{0}, pins{0};
};

// Its blocks outlive the threads that run it.
class alignas(64) Worker {
 public:
  static constexpr size_t kBatch = 4096;

  Worker(Commons& commons, uint64_t seed);

  // Makes kBatch calls that allocate, reallocate or free. Some numbers also fork or trim.
  void run_batch(size_t number);
  size_t live_bytes() const;
  void free_all();

 private:
  size_t pick_size(bool pinned);
  void allocate(StampedBlock& block, Handle passing);
  void allocate_from_pool(StampedBlock& block);
  void release_or_defer(StampedBlock& block);
  void inspect(const StampedBlock& block);
  void reallocate(StampedBlock& block);
  void hand_over(StampedBlock& block);
  void free_inherited();

  // In soak_forks.cc.
  void fork_child();
  void fork_during_deferred_free(bool on_stream);

  Commons& commons_;
  Choices choices_;
  std::optional<GpuStream> stream_;
  StampedBlock blocks_[256];
};

}  // namespace ompmem::stress
