// Short ways to make allocators.
#ifndef OMPMEM_TESTSUITE_SUPPORT_ALLOCATORS_H
#define OMPMEM_TESTSUITE_SUPPORT_ALLOCATORS_H

#include "testsuite/support/check.h"

#include <omp.h>

// NOLINTBEGIN(modernize-*): this header is C.

// clang-format off
#define PINNED {omp_atk_pinned, omp_atv_true}
#define PINNED_IF(condition) {omp_atk_pinned, (condition) ? omp_atv_true : omp_atv_false}
#define ALIGNED(bytes) {omp_atk_alignment, (bytes)}
#define POOL_SIZE(bytes) {omp_atk_pool_size, (bytes)}
#define OR_NULL {omp_atk_fallback, omp_atv_null_fb}
#define OR_ABORT {omp_atk_fallback, omp_atv_abort_fb}
#define OR_FROM(allocator) {omp_atk_fallback, omp_atv_allocator_fb}, {omp_atk_fb_data, (allocator)}
// clang-format on

// An allocator with the listed traits, or the null allocator.
#define TRY_ALLOCATOR_IN(space, ...)                                \
  __extension__({                                                   \
    omp_alloctrait_t listed_traits[] = {__VA_ARGS__};               \
    omp_init_allocator(space, COUNT(listed_traits), listed_traits); \
  })

#define ALLOCATOR_IN(space, ...)                                        \
  __extension__({                                                       \
    omp_allocator_handle_t made = TRY_ALLOCATOR_IN(space, __VA_ARGS__); \
    CHECK(made != omp_null_allocator);                                  \
    made;                                                               \
  })

#define TRY_ALLOCATOR(...) TRY_ALLOCATOR_IN(omp_default_mem_space, __VA_ARGS__)
#define ALLOCATOR(...) ALLOCATOR_IN(omp_default_mem_space, __VA_ARGS__)
#define USM_ALLOCATOR(...) ALLOCATOR_IN(ompx_unified_shared_mem_space, __VA_ARGS__)

// Sizes on both sides of the boundaries that allocators tend to have. Together they are 2.5 MiB.
static const size_t assorted_sizes[] = {1,    15,    16,    17,    100,    512,    513,    4095,
                                        4097, 20000, 65536, 65537, 300000, 900000, 1200001};

// Whether the allocator grants that much more, leaving it as it was.
static inline bool grants(omp_allocator_handle_t allocator, size_t size) {
  void* block = omp_alloc(size, allocator);
  const bool granted = block != NULL;
  omp_free(block, allocator);
  return granted;
}

// Whether exactly that much is left of the pool_size of an allocator with null_fb.
static inline bool has_left(omp_allocator_handle_t allocator, size_t size) {
  return (size == 0 || grants(allocator, size)) && !grants(allocator, size + 1);
}

// Looks at several live blocks, so that none passes by chance.
static inline bool aligns_to(omp_allocator_handle_t allocator, size_t alignment) {
  void* blocks[4];
  bool aligned = true;
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = omp_alloc(24, allocator);
    aligned &= is_aligned(blocks[i], alignment);
  }
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], allocator);
  return aligned;
}

// NOLINTEND(modernize-*)

#endif
