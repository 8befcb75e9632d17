// The public routines under test. GCC's <omp.h> is beyond Clang 14, which builds the fuzzers, and
// its attributes would let a compiler assume the very things that are to be checked.
#pragma once

#include <cstddef>

#include "libgomp/openmp/abi.h"

namespace ompmem::stress {

using namespace openmp;

inline constexpr int kSoftPause = 1;

extern "C" {
Handle omp_init_allocator(SpaceHandle space, int count, const Trait* traits);
void omp_destroy_allocator(Handle handle);
void omp_set_default_allocator(Handle handle);
Handle omp_get_default_allocator();
void* omp_alloc(size_t size, Handle handle);
void* omp_aligned_alloc(size_t alignment, size_t size, Handle handle);
void* omp_calloc(size_t count, size_t size, Handle handle);
void* omp_aligned_calloc(size_t alignment, size_t count, size_t size, Handle handle);
void* omp_realloc(void* block, size_t size, Handle handle, Handle free_handle);
void omp_free(void* block, Handle handle);
void* GOMP_alloc(size_t alignment, size_t size, Handle handle);
void GOMP_free(void* block, Handle handle);
int omp_pause_resource_all(int kind);
}

}  // namespace ompmem::stress
