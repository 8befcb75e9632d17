// The Linux backend: coarse memory by memory space and pinning. Pinned memory is the device
// driver's where a device is capable, and mmap plus mlock otherwise.
#pragma once

#include "libgomp/pool/provider.h"
#include "libgomp/support/memory_kind.h"

namespace ompmem::linux {

// Sizes are multiples of the system's page size.
Failure memspace_alloc(MemoryKind kind, size_t size, size_t alignment, pool::Region& region);
Failure memspace_calloc(MemoryKind kind, size_t size, size_t alignment, pool::Region& region);
Failure memspace_realloc(pool::Region& region, size_t size, size_t alignment);
bool memspace_free(MemoryKind kind, const pool::Region& region);

// A large block has gone back to malloc. Before ordinary memory grows, malloc then gives up its
// pages.
void note_free_to_malloc(size_t size);

// Whether that kind of memory comes from a driver.
bool is_from_driver(MemoryKind kind);

// Why a unified kind cannot be had at all; else null.
const char* usm_obstacle(MemoryKind kind);

// In a forked child: the region is no longer pinned, and if it was a driver's it may be gone.
void memspace_disown(pool::Region& region);

}  // namespace ompmem::linux
