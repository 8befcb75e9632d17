// The one search from an address to its block.
#pragma once

#include "libgomp/pool/block.h"
#include "libgomp/watch/entries.h"

namespace ompmem::heaps {

class Pool;

// The label of the pools' own blocks. No OpenMP allocator has this owner.
inline constexpr pool::Label kPoolLabel{1 << 23, pool::kMinAlignment};

struct LiveBlock {
  Pool* pool = nullptr;     // Null if the address is not ours.
  char* address = nullptr;  // Null between a pool's blocks, too.
  size_t size = 0;          // As usable.
  pool::Label label{};

  // A custom pool's block has none of these.
  pool::Block in_heap{};
  watch::Entry* watched = nullptr;
  bool is_mallocs = false;

  // Plain lists do not record it, and then it is the usable size.
  size_t requested_size() const { return size - label.slack(); }
  bool is_allocators() const { return label.owner() != kPoolLabel.owner(); }

  // A small block that is free passes for a live one until this is asked, which takes a lock.
  bool is_in_use() const { return !in_heap || in_heap.is_in_use(); }
};

// The block that holds any address, in `only` if that is given. Pools may lie in each other's
// blocks, and then the innermost counts. It takes logarithmic time at most. Unless blocks are
// watched, it takes no lock for memory that is not ours.
LiveBlock locate(const void* address, const Pool* only = nullptr);

// Whether a block of any other pool holds the address.
bool lies_in_other_pool(const void* address, const Pool& pool);

}  // namespace ompmem::heaps
