// Tells the statistics and the trace of one pool's blocks. It remembers them, as a pool knows
// neither the sizes that were asked nor what is live when it is destroyed.
#pragma once

#include "libgomp/objects/provider.h"
#include "libgomp/tracing/events.h"

namespace ompmem::objects {

// Whether the address lies in a block of any pool or allocator. It is slow.
bool lies_in_a_block(const void* address);

class TracedBlocks {
 public:
  void open(Nature nature) { memory_ = {static_cast<tracing::Kind>(nature.kind), nature.device}; }

  // These two are for when tracing::is_on().
  void allocated(const void* block, size_t size, const void* caller, uint8_t flags = 0);
  void refused(size_t size, const void* caller) const {
    tracing::refused(memory_, size, tracing::Sequel::kFailure, caller);
  }

  // `attempt` frees the block, and returns a status.
  template <class Attempt>
  ompmem_status free(const void* block, const void* caller, Attempt attempt) {
    const size_t size = tracing::is_on() ? forget(block) : 0;
    if (size == 0) return attempt();
    tracing::TentativeFree tentative({memory_, block, size}, caller, 0);
    const ompmem_status status = attempt();
    tentative.end(status == OMPMEM_SUCCESS);
    if (status) remember(block, size);
    return status;
  }

  // `attempt` returns the block's address at its new size, or null.
  template <class Attempt>
  void* resize(const void* block, size_t new_size, const void* caller, Attempt attempt) {
    const size_t size = tracing::is_on() ? forget(block) : 0;
    if (size == 0) return attempt();
    tracing::TentativeFree tentative({memory_, block, size}, caller, tracing::format::kResized);
    void* const resized = attempt();
    tentative.end(resized != nullptr);
    if (resized)
      allocated(resized, new_size, caller, tracing::format::kResized);
    else
      remember(block, size);
    return resized;
  }

  // All that is left is freed with the pool.
  void close();

  void on_fork(ForkPhase phase) { hold_across_fork(mutex_, phase); }

 private:
  bool remember(const void* block, size_t size);
  size_t forget(const void* block);  // Its size, or 0 if it was never told.

  tracing::Memory memory_;
  Mutex mutex_;
  AddressMap<size_t> sizes_;
};

}  // namespace ompmem::objects
