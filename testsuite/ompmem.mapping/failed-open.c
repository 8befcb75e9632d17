// When libgomp cannot open the device and exits, a handler can still give USM back.
// test-needs: nvptx
// test-backends: cuda-sim
// test-stderr: 1+ ^(libgomp: .*)?$
// test-stderr: 1 ^handler finished$
// test-status: 1
// test-run: OMPMEM_SIM_FAIL=cuCtxSetCurrent:2,cuCtxCreate:2
#include "testsuite/support/offload.h"

static omp_allocator_handle_t allocator;
static int* items;

static void give_back(void) {
  alarm(20);
  omp_free(items, allocator);
  omp_destroy_allocator(allocator);
  fputs("handler finished\n", stderr);
}

int main(void) {
  atexit(give_back);
  allocator = omp_init_allocator(ompx_unified_shared_mem_space, 0, NULL);
  int* const block = items = omp_alloc(16 * MIB, allocator);
#pragma omp target
  block[0] = 1;
  FAIL("the region ran, and left %d", block[0]);
}
