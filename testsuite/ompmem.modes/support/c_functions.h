// Tries every allocation function of the C library.
#ifndef OMPMEM_TESTSUITE_MODES_C_FUNCTIONS_H
#define OMPMEM_TESTSUITE_MODES_C_FUNCTIONS_H

#include "testsuite/ompmem.modes/support/modes.h"

#include <malloc.h>

static inline void check_and_free(const char* call, void* block, size_t size, size_t alignment,
                                  block_test* is_right) {
  if (!is_right(block, size)) FAIL("%s gave the wrong memory for %zu bytes", call, size);
  if (!is_aligned(block, alignment)) FAIL("%s is not aligned to %zu", call, alignment);
  const size_t usable = malloc_usable_size(block);
  CHECK_LE(size, usable);
  CHECK(holds(filled(block, usable, 7), usable, 7));
  free(block);
}

static inline void* from_posix_memalign(size_t alignment, size_t size) {
  void* block = NULL;
  CHECK_EQ(posix_memalign(&block, alignment, size), 0);
  return block;
}

static inline void* from_calloc(size_t size) {
  void* block = calloc(size, 1);
  CHECK(holds(block, size, 0));
  return block;
}

static inline void check_c_functions(size_t size, block_test* is_right) {
#define TRY(call, alignment) check_and_free(#call, call, size, alignment, is_right)
  TRY(malloc(size), 16);
  TRY(from_calloc(size), 16);
  TRY(realloc(hidden(NULL), size), 16);
  TRY(reallocarray(hidden(NULL), size, 1), 16);
  for (size_t alignment = 8; alignment <= 32 * KIB; alignment *= 8) {
    TRY(aligned_alloc(alignment, size), alignment);
    TRY(memalign(alignment, size), alignment);
    TRY(from_posix_memalign(alignment, size), alignment);
  }
#undef TRY
}

// Takes a block that is filled with ones.
static inline void* resized(void* block, size_t old_size, size_t size) {
  block = realloc(block, size);
  CHECK(holds(block, size < old_size ? size : old_size, 1));
  return filled(block, size, 1);
}

#endif
