// Allocating, resizing and freeing blocks by OpenMP's rules: traits, pool_size and fallbacks.
#pragma once

#include <cstddef>

#include "libgomp/openmp/abi.h"

namespace ompmem::openmp {

enum class Contents { kAny, kZeroed };

// `alignment` is a power of two. An overflowed size arrives as SIZE_MAX.
void* allocate(size_t size, size_t alignment, Contents contents, Handle handle);
void* reallocate(void* block, size_t size, Handle handle, Handle free_handle);
void deallocate(void* block, Handle handle);

}  // namespace ompmem::openmp
