// A forked child frees inherited blocks and gets newly locked ones, and the parent loses nothing.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

static const size_t sizes[] = {48, 3000, 100000, 1100000};
static void* inherited[COUNT(sizes)];
static void* ordinary;

static void check_new_blocks_are_locked(void) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    void* block = omp_calloc(sizes[i], 1, ompx_pinned_mem_alloc);
    CHECK(is_locked(block, sizes[i]) && holds(block, sizes[i], 0));
    omp_free(filled(block, sizes[i], 'c'), ompx_pinned_mem_alloc);
  }
}

// A driver's memory may be absent from the child, so only mlock's is read.
static void use_inherited_memory(void) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    CHECK(holds(inherited[i], sizes[i], 'p'));
    filled(inherited[i], sizes[i], 'c');
  }
  for (size_t i = 0; i < COUNT(sizes); i += 2) {
    inherited[i] = omp_realloc(inherited[i], sizes[i] + 8, omp_null_allocator, omp_null_allocator);
    CHECK(is_locked(inherited[i], sizes[i] + 8) && holds(inherited[i], sizes[i], 'c'));
  }
}

static void child(void) {
  const struct sim_driver* simulated = on_mlock() ? NULL : sim_driver();
  const uint64_t driver_calls = simulated != NULL ? simulated->call_count(NULL) : 0;
  check_new_blocks_are_locked();
  if (on_mlock()) use_inherited_memory();
  for (size_t i = 0; i < COUNT(sizes); i++) omp_free(inherited[i], omp_null_allocator);
  check_new_blocks_are_locked();

  ordinary = omp_realloc(ordinary, MIB, omp_null_allocator, omp_null_allocator);
  CHECK(holds(ordinary, 100, 'p'));
  omp_destroy_allocator(ALLOCATOR(PINNED));
  run_in_child(check_new_blocks_are_locked);
  if (simulated != NULL) CHECK_EQ(simulated->call_count(NULL), driver_calls);
}

int main(void) {
  ordinary = filled(omp_alloc(100, omp_default_mem_alloc), 100, 'p');
  for (size_t i = 0; i < COUNT(sizes); i++) {
    inherited[i] = filled(omp_alloc(sizes[i], ompx_pinned_mem_alloc), sizes[i], 'p');
    // The child inherits this free space, but not the lock on it.
    CHECK(grants(ompx_pinned_mem_alloc, sizes[i]));
  }
  run_in_child(child);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    CHECK(is_pinned(inherited[i], sizes[i]) && holds(inherited[i], sizes[i], 'p'));
    CHECK(is_pinned(omp_alloc(sizes[i], ompx_pinned_mem_alloc), sizes[i]));
  }
  return 0;
}
