// Random calls of the whole allocator API, each checked against what docs/allocators.md promises.
#pragma once

#include "testsuite/stress/allocators.h"

namespace ompmem::stress {

// Every byte of a block repeats its tag, so blocks that overlap damage each other.
struct Block {
  char* address = nullptr;
  size_t size = 0;
  size_t alignment = 1;
  uint64_t tag = 0;
  Allocator* owner = nullptr;  // The one that served it.
};

// How often the cases that matter came up.
struct Tally {
  size_t served = 0, pinned = 0, fell_back = 0, pool_was_full = 0, pool_was_filled = 0;
  size_t orphans = 0, handed_over = 0;
};

// What the threads share.
struct World {
  struct Mailbox {
    std::mutex mutex;
    Block block;
  };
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

  World& world_;
  Choices choices_;
  Lease default_;
  Block blocks_[256];
  Tally tally_;
};

}  // namespace ompmem::stress
