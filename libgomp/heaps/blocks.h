// The one way to allocate, move and release a block. Quotas, watching and tracing are applied here.
#pragma once

#include "libgomp/heaps/pool.h"

namespace ompmem::heaps {

struct Request {
  size_t size;       // Not 0.
  size_t alignment;  // A power of two.
  bool zeroed;
  const void* caller;
  uintptr_t asked = 0;  // For the checks: the allocator that the program named.
  pool::Label label = kPoolLabel;
  bool may_be_plain = true;   // The label is one of few, and so may have lists of its own.
  bool has_fallback = false;  // For the trace: a refusal is not the end.
};

// Whether a block may be freed. Looking for it among the free small blocks takes a lock, so the
// caller may leave that to the heap; but a fenced pool would notice only when it is too late.
inline bool is_live(const LiveBlock& block, bool is_thorough) {
  return !block.pool->deferred().contains(block.address) &&
         (!(is_thorough || block.pool->is_fenced()) || block.is_in_use());
}

pool::Allocation allocate(Pool& pool, const Request& request);

// Gives the old block the new size where it is, or moves its contents to a new block. A failure
// leaves it as it was. `copy` serves a move between two pools.
using Copy = ompmem_status (*)(void* to, const void* from, size_t size);
pool::Allocation reallocate(const LiveBlock& old, Pool& pool, const Request& request,
                            Copy copy = nullptr);

// Frees a block: at once, after its pool's fence, or once a queue has reached the marker.
ompmem_status release(const LiveBlock& block, const void* caller, const Marker* marker = nullptr);

// The end of a release, for when no device uses the block any more.
ompmem_status free_now(const LiveBlock& block, const void* caller);

// Tells the trace that the pool's live blocks go with it.
void trace_destruction(Pool& pool);

}  // namespace ompmem::heaps
