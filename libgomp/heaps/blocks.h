// The one way to allocate, move and release a block. Quotas, checks and tracing are applied here.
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

pool::Allocation allocate(Pool& pool, Request request);

// Gives the old block the new size where it is, or moves its contents to a new block. A failure
// leaves it as it was. `copy` serves a move between two pools.
using Copy = ompmem_status (*)(void* to, const void* from, size_t size);
pool::Allocation reallocate(const LiveBlock& old, Pool& pool, Request request, Copy copy = nullptr);

// Frees a block: at once, after its pool's fence, or once a queue has reached the marker.
ompmem_status release(const LiveBlock& block, const void* caller, const Marker* marker = nullptr);

// The end of a release, for when no device uses the block any more.
ompmem_status free_now(const LiveBlock& block, const void* caller);

// Tells the trace that all the pool's blocks go with it.
void trace_destruction(Pool& pool);

}  // namespace ompmem::heaps
