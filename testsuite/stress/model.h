// Random calls of the whole allocator API, each checked against what the manual promises.
#pragma once

#include "testsuite/stress/allocators.h"
#include "testsuite/stress/pointers.h"

namespace ompmem::stress {

// How often the cases that matter came up.
struct Tally {
  size_t served = 0, pinned = 0, fell_back = 0, pool_was_full = 0, pool_was_filled = 0;
  size_t orphans = 0, handed_over = 0;
  size_t from_pool = 0, from_custom_pool = 0, from_nested_pool = 0, fell_back_to_pool = 0;
  size_t awaited_fence = 0, destroyed_with_pool = 0, pinned_in_place = 0, foreign_pins = 0;
};

// What the threads share.
struct World {
  struct Mailbox {
    std::mutex mutex;
    Block block;
  };
  explicit World(bool single_threaded) : allocators(single_threaded) {}

  Allocators allocators;
  Mailbox mailboxes[16];
};

// One thread's part. It must be used and destroyed by the thread that made it.
class Actor {
 public:
  Actor(World& world, Choices choices);
  ~Actor();  // Frees its blocks, and those in the mailboxes.

  // Stops early if the choices run out.
  void run(size_t steps);
  const Tally& tally() const { return tally_; }

 private:
  void step();
  size_t pick_size(const Allocator& first, size_t paid);
  void allocate(Block& block);
  void reallocate(Block& block);
  void release(Block& block);
  void hand_over(Block& block);
  void change_default();
  bool settle(Block& block, Allocator& first, const Block& old);
  void prepare_to_free(const Block& block);
  void inspect(Block& block);

  // In model_pools.cc.
  void allocate_in_pool(Block& block, Allocator& allocator);
  static char* reallocate_in_pool(const Block& block, size_t size);
  void release_by_ompmem(const Block& block);
  void forget_if_destroyed(Block& block, const Lease& owner);
  void maintain_pool();

  World& world_;
  Choices choices_;
  Lease default_;
  Block blocks_[256];
  ForeignBuffer foreign_;
  Tally tally_;
};

}  // namespace ompmem::stress
