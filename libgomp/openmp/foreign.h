// Handles and blocks that are libgomp's or libomp's own, which we pass on.
#pragma once

#include "libgomp/openmp/blocks.h"

namespace ompmem::openmp {

// For a handle that is none of our allocators or pools. `old` is for a realloc.
void* serve_from_runtime(Handle handle, const heaps::Request& request, const heaps::LiveBlock* old);

// For a block that is not ours. One that no runtime can have made stops the program.
void* reallocate_foreign(void* block, size_t size, Handle handle, Handle free_handle,
                         const void* caller);
void deallocate_foreign(void* block, Handle handle, const void* caller);

// For a call that interrupts another: a runtime's ordinary memory, or null. `old` stays allocated.
void* serve_without_locks(const heaps::Request& request, const heaps::LiveBlock* old = nullptr);

}  // namespace ompmem::openmp
