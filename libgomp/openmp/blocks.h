// Allocating, resizing and freeing blocks by OpenMP's rules: traits, pool_size and fallbacks.
#pragma once

#include <cstddef>

#include "libgomp/heaps/blocks.h"
#include "libgomp/openmp/fast_path.h"

namespace ompmem::openmp {

// `alignment` is a power of two. An overflowed size arrives as SIZE_MAX. `caller` is the return
// address in the program, for reports.
void* allocate(size_t size, size_t alignment, Contents contents, Handle handle, const void* caller);
void* reallocate(void* block, size_t size, Handle handle, Handle free_handle, const void* caller);
void deallocate(void* block, Handle handle, const void* caller);

// Whether the address lies in a pool of device memory.
bool is_on_device(const void* address);

// The two halves of a realloc's move. They report their failures. Either block may be a device's.
ompmem_status copy_for_realloc(void* to, const void* from, size_t size);
void release_or_report(const heaps::LiveBlock& block, const void* caller);

// One of LLVM's target allocators, or a handle that only libomp can have made.
bool is_libomps(Handle handle);

// For a pointer that may be anyone's: 0 and false if it is not ours.
size_t usable_size_if_ours(void* block, const void* caller);
bool deallocate_if_ours(void* block, Handle handle, const void* caller);

}  // namespace ompmem::openmp
