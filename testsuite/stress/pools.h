// The model's pools of <ompmem.h>: what each was told to be, and what docs/pools.md and
// docs/device-memory.md promise of its blocks, fences and statistics.
#pragma once

#include "testsuite/stress/block.h"
#include "testsuite/stress/providers.h"

namespace ompmem::stress {

class Pool {
 public:
  // A built-in one, which others share, so little is known of its statistics.
  explicit Pool(ompmem_kind kind);
  // A new one of a random make. It takes its memory from `outer`, if given, which must be pageable
  // and outlive it. Statistics are exact at all times if the pool is `single_threaded`.
  Pool(Choices& choices, Pool* outer, bool single_threaded);
  // Destroys it, with its live blocks.
  void close();

  ompmem_pool handle() const { return handle_; }
  bool is_custom() const { return is_custom_; }
  bool is_nested() const { return is_nested_; }
  bool is_pinned() const { return kind_ == OMPMEM_KIND_PINNED; }
  bool may_refuse() const { return may_refuse_; }

  // Checks a block that the pool has just served, and returns its usable size.
  size_t admit(const Block& block) const;
  void count_allocation() { allocations_.fetch_add(1, std::memory_order_relaxed); }
  void add_live(const Block& block);
  void remove_live(const Block& block);

  // Before a call that may free the block: it must then stay as it is until a fence. Returns
  // whether the pool has a fence that the model can see.
  bool await_fence(const Block& block);
  // After such a call has left the block live.
  void cancel_fence(const Block& block);

  ompmem_pool_stats check_stats() const;
  void trim(bool fence_fails);
  void reserve(size_t size);

 private:
  static ompmem_status fence(void* data);
  void configure(Choices& choices);
  ompmem_status create();
  size_t awaiting_bytes() const;

  ompmem_pool handle_ = nullptr;
  ompmem_kind kind_ = OMPMEM_KIND_PAGEABLE;
  ompmem_pool_config config_ = OMPMEM_POOL_CONFIG_INIT;
  bool is_custom_ = false, is_nested_ = false, may_refuse_ = false;
  bool single_threaded_ = false, trims_at_close_ = false;
  Provider provider_;
  Backing backing_;  // Of a custom pool.

  // Blocks that nested pools take are not counted here.
  std::atomic<bool> has_nested_{false};
  std::atomic<size_t> live_bytes_{0}, allocations_{0}, fences_{0};

  mutable std::mutex awaiting_mutex_;
  std::vector<Block> awaiting_;
};

}  // namespace ompmem::stress
