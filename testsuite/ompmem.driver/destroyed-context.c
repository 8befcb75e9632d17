// Blocks that await a context's work are released once it has gone, and its handle never reaches
// the driver again. Without the hooks, libgomp destroys a context of its own at exit.
// test-needs: nvptx
// test-backends: cuda-*
// test-links: linked
// test-run: own
// test-run: reset
// test-run: OMPMEM_OFFLOAD_HOOKS=0 libgomps
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/gpu_work.h"

static ompmem_pool fenced, plain;

static void free_behind_the_current_context(void) {
  void *first = NULL, *second = NULL;
  CHECK_OK(ompmem_pool_alloc(fenced, 100, &first));
  CHECK_OK(ompmem_pool_alloc(plain, 100, &second));
  CHECK_OK(ompmem_free(first));
  CHECK_OK(ompmem_free_on_stream(second, NULL));
  CHECK(stats_of(fenced).pending_bytes != 0);
}

static void trim(void) {
  CHECK_OK(ompmem_pool_trim(fenced));
  CHECK_OK(ompmem_pool_trim(plain));
  CHECK_EQ(stats_of(fenced).pending_bytes + stats_of(plain).pending_bytes, 0);
}

int main(int argc, char** argv) {
  const char* whose = argument(argc, argv, 1);
  if (equals(whose, "libgomps")) atexit(trim);
  CHECK_OK(ompmem_get_fenced_pool(OMPMEM_KIND_PAGEABLE, 0, &fenced));
  CHECK_OK(ompmem_pool_create(provider_of(OMPMEM_KIND_PAGEABLE), NULL, &plain));
  if (equals(whose, "libgomps")) {
#pragma omp target
    {}
    free_behind_the_current_context();
    return 0;
  }
  for (int round = 0; round < 3; round++) {
    void* context = equals(whose, "own") ? new_context(0) : primary_context(0);
    enter_context(context);
    free_behind_the_current_context();
    leave_context();
    if (equals(whose, "own"))
      destroy_context(context);
    else
      CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
    trim();
  }
  return 0;
}
