// An extension module that brings its own libgomp, as one loaded by Python does.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

void set_default_in_module(omp_allocator_handle_t allocator) {
  omp_set_default_allocator(allocator);
}

void check_team_default_is_pinned(void) {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  {
    void* block = omp_alloc(100, omp_null_allocator);
    CHECK(is_pinned(block, 100));
    omp_free(block, omp_null_allocator);
    threads++;
  }
  CHECK_EQ(threads, 3);
}
