// Seeded sizes, and pinned blocks of them.
#ifndef OMPMEM_TESTSUITE_LEAN_WORKLOAD_H
#define OMPMEM_TESTSUITE_LEAN_WORKLOAD_H

#include "testsuite/support/allocators.h"

static inline size_t number_argument(int argc, char** argv, int index) {
  char* unit = NULL;
  const size_t number = strtoul(argument(argc, argv, index), &unit, 10);
  if (equals(unit, "K")) return number * KIB;
  if (equals(unit, "M")) return number * MIB;
  CHECK(equals(unit, ""));
  return number;
}

// The sequence follows srand48, and POSIX makes it the same everywhere.
static inline size_t uniform(size_t least, size_t most) {
  return least + (size_t)(drand48() * (double)(most - least + 1));
}

// Picks a power of two, then thins its sizes out in proportion, which needs no libm.
static inline size_t log_uniform(size_t least, size_t most) {
  for (;;) {
    const size_t low = (size_t)1 << uniform(63 - __builtin_clzl(least), 63 - __builtin_clzl(most));
    const size_t size = uniform(low, 2 * low - 1);
    if (size >= least && size <= most && uniform(1, size) <= low) return size;
  }
}

static inline void* pinned_block(size_t size, omp_allocator_handle_t allocator) {
  return filled(omp_alloc(size, allocator), 1, 1);
}

// A table that is resident from the start, so that filling it does not count as growth.
static inline void* resident_table(size_t count, size_t size) {
  return filled(malloc(count * size), count * size, 0);
}

#endif
