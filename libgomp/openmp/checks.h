// What OMPMEM_CHECK refuses in the use of allocators. Without it these do nothing.
#pragma once

#include "libgomp/heaps/locate.h"
#include "libgomp/openmp/abi.h"

namespace ompmem::openmp {

// `handle` is the one given with a block that is being freed.
void check_freeing_allocator(const heaps::LiveBlock& block, Handle handle, const void* caller);

// For a pointer that is none of our blocks.
void check_foreign_pointer(const void* pointer, Handle handle, const void* caller);

// For a handle that is no live allocator.
void check_dead_handle(Handle handle, const void* caller);

}  // namespace ompmem::openmp
