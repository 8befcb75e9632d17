// One heap for each kind of memory. Its blocks and caches outlive the allocators that use it.
#pragma once

#include <optional>

#include "libgomp/linux/allocator.h"
#include "libgomp/pool/heap.h"

namespace ompmem::linux {

// Null if there is no memory to make it.
pool::Heap* heap_of(Kind kind);

// Nothing for any other heap.
std::optional<Kind> kind_of(const pool::Heap& heap);

// Of that space and pinning, on every device and node.
void trim_heaps_like(Kind kind);

void guard_heaps(ForkPhase phase);

}  // namespace ompmem::linux
