// Writes that miss the subject, for each tool to find.
#ifndef OMPMEM_TESTSUITE_BUGS_SUPPORT_STRAY_WRITES_H
#define OMPMEM_TESTSUITE_BUGS_SUPPORT_STRAY_WRITES_H

#include "testsuite/ompmem.bugs/support/subject.h"

static inline void write_and_free(ptrdiff_t offset) {
  char* block = new_subject(predefined_allocator());
  poke(block, offset);
  release(block, predefined_allocator());
}

static inline void overflow(void) { write_and_free((ptrdiff_t)subject.size); }

static inline void underflow(void) { write_and_free(-1); }

// A pool without a quarantine would give the same address to the second request.
static inline void write_after_free(void) {
  char* block = new_subject(predefined_allocator());
  release(block, predefined_allocator());
  char* next = new_subject(predefined_allocator());
  poke(block, 40);
  release(next, predefined_allocator());
}

static inline void write_after_realloc(void) {
  char* block = new_subject(predefined_allocator());
  void* stale = (void*)address_of(block);
  void* moved = omp_realloc(block, 4 * subject.size, omp_null_allocator, omp_null_allocator);
  CHECK(moved != NULL && moved != stale);
  poke(stale, 40);
  release(moved, predefined_allocator());
}

#endif
