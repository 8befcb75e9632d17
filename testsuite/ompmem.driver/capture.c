// Nothing that ompmem does ruins a graph that a thread is capturing.
// test-backends: cuda-*
// test-links: linked
// test-needs: nvptx
// test-flags: -foffload-memory=unified
// test-run: this-thread blocking
// test-run: this-thread non-blocking
// test-run: other-thread blocking
// test-run: other-thread non-blocking
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/gpu_work.h"
#include "testsuite/support/process.h"

enum { SIZE = 8 * MIB };

static void *captured, *idle_stream;
static bool is_blocking;

static void* take_zeroed(ompmem_pool pool) {
  void* block = NULL;
  CHECK_OK(ompmem_pool_calloc(pool, 1, SIZE, &block));
  return block;
}

static void allocate_and_free(void) {
  void* pinned = omp_alloc(SIZE, ompx_pinned_mem_alloc);
  void* shared = omp_alloc(SIZE, ompx_unified_shared_mem_alloc);
  void* redirected = malloc(SIZE);
  CHECK(is_pinned(pinned, SIZE) && is_usm(shared, SIZE) && is_usm(redirected, SIZE));
  CHECK_OK(ompmem_prefetch(shared, SIZE, 0));
  CHECK_OK(ompmem_advise(shared, SIZE, OMPMEM_ADVICE_READ_MOSTLY, 0));
  CHECK_OK(ompmem_free_on_stream(pinned, idle_stream));
  omp_free((void*)address_of(shared), ompx_unified_shared_mem_alloc);
  free(redirected);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK(!is_usm(shared, 1));
}

static void pin_in_place(void) {
  static char buffer[MIB];
  void* on_device = NULL;
  CHECK_OK(ompmem_pin(buffer, sizeof buffer, &on_device));
  CHECK(is_pinned(buffer, sizeof buffer));
  CHECK_OK(ompmem_unpin(buffer, sizeof buffer));
}

// A copy must follow the legacy stream, which a blocking stream's capture bars.
static void copy_or_be_refused(ompmem_pool pool, void** block) {
  const ompmem_status expected = is_blocking ? OMPMEM_ERROR_DRIVER : OMPMEM_SUCCESS;
  ompmem_transfer transfer = 0;
  void* pinned = filled(omp_alloc(SIZE, ompx_pinned_mem_alloc), SIZE, 1);
  CHECK_STATUS(ompmem_copy(*block, pinned, SIZE), expected);
  CHECK_STATUS(ompmem_pool_realloc(pool, 4 * (size_t)SIZE, block), expected);
  CHECK_STATUS(ompmem_copy_start(filled(pinned, SIZE, 2), *block, SIZE, &transfer), expected);
  if (is_blocking) return;
  CHECK_OK(ompmem_copy_wait(transfer));
  CHECK(holds(pinned, SIZE, 1));
}

static void use_scratch(void) {
  ompmem_pool pool = NULL;
  CHECK_OK(ompmem_get_scratch_pool(0, &pool));
  void* block = take_zeroed(pool);
  copy_or_be_refused(pool, &block);
  CHECK_OK(ompmem_free(block));
  CHECK_OK(ompmem_pool_trim(pool));
}

static ompmem_pool fenced_pool(void) {
  ompmem_pool pool = NULL;
  CHECK_OK(ompmem_get_fenced_pool(OMPMEM_KIND_PINNED, 0, &pool));
  return pool;
}

static size_t pending_bytes(void) { return stats_of(fenced_pool()).pending_bytes; }

// The driver tells only of a blocking stream's capture.
static void grow_instead_of_fencing(void) {
  void* first = take_zeroed(fenced_pool());
  CHECK_OK(ompmem_free(first));
  if (!is_blocking) return;
  CHECK(take_zeroed(fenced_pool()) != first);
  CHECK_STATUS(ompmem_pool_trim(fenced_pool()), OMPMEM_ERROR_DRIVER);
  CHECK(strstr(ompmem_last_error(), "captur") != NULL);
  CHECK_LE(SIZE, pending_bytes());
}

static void* use_ompmem(void* unused) {
  allocate_and_free();
  pin_in_place();
  use_scratch();
  grow_instead_of_fencing();
  // The thread's own mode is as it was.
  int mode = 0;
  CHECK_EQ(CUDA_CALL(cuThreadExchangeStreamCaptureMode, (int*), &mode), 0);
  CHECK_EQ(mode, 0);
  return unused;
}

int main(int argc, char** argv) {
  enum { GLOBAL_MODE = 0 };
  require_device();
  is_blocking = equals(argument(argc, argv, 2), "blocking");
  void* context = primary_context(0);
  idle_stream = new_stream(context);
  enter_context(context);
  CHECK_EQ(CUDA_CALL(cuStreamCreate, (void**, unsigned), &captured, !is_blocking), 0);
  CHECK_EQ(CUDA_CALL(cuStreamBeginCapture_v2, (void*, int), captured, GLOBAL_MODE), 0);

  if (equals(argument(argc, argv, 1), "this-thread"))
    use_ompmem(NULL);
  else
    run_in_thread(use_ompmem, NULL);

  void* graph = NULL;
  CHECK_EQ(CUDA_CALL(cuStreamEndCapture, (void*, void**), captured, &graph), 0);
  CHECK_EQ(CUDA_CALL(cuGraphDestroy, (void*), graph), 0);
  CHECK_OK(ompmem_pool_trim(fenced_pool()));
  CHECK_EQ(pending_bytes(), 0);
  // Loading this region's code during the capture would have ended the program.
#pragma omp target
  {}
  return 0;
}
