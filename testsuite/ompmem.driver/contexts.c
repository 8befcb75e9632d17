// The calling thread's CUDA context is left as it was found.
// test-backends: cuda-*
// test-run: none pinned
// test-run: primary pinned
// test-run: own pinned
// test-run: OMPMEM_SIM_DEVICES=2 OMP_DEFAULT_DEVICE=1 own pinned
// test-backends: cuda-sim
// test-run: none usm
// test-run: primary usm
// test-run: own usm
// test-run: OMPMEM_SIM_DEVICES=2 OMP_DEFAULT_DEVICE=1 own usm
// test-backends: cuda-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"
#include "testsuite/support/usm.h"

static omp_allocator_handle_t allocator = ompx_pinned_mem_alloc;
static bool (*is_the_drivers)(void*, size_t) = is_pinned;

static void* current_context(void) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuCtxGetCurrent, (void**), &context), 0);
  return context;
}

static void* enter_context(const char* kind) {
  void* context = NULL;
  if (equals(kind, "primary")) {
    CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxRetain, (void**, int), &context, 0), 0);
    CHECK_EQ(CUDA_CALL(cuCtxPushCurrent_v2, (void*), context), 0);
  } else if (equals(kind, "own")) {
    if (cuda_is_exclusive(0)) unsupported("exclusive-process mode allows no second context");
    CHECK_EQ(CUDA_CALL(cuCtxCreate_v2, (void**, unsigned, int), &context, 0, 0), 0);
  }
  return context;
}

static void leave_context(const char* kind) {
  void* context = NULL;
  if (equals(kind, "none")) return;
  CHECK_EQ(CUDA_CALL(cuCtxPopCurrent_v2, (void**), &context), 0);
  CHECK_EQ(equals(kind, "own") ? CUDA_CALL(cuCtxDestroy_v2, (void*), context)
                               : CUDA_CALL(cuDevicePrimaryCtxRelease_v2, (int), 0),
           0);
}

static void* use_the_driver(void* expected_context) {
  void* block = omp_alloc(4 * MIB, allocator);
  CHECK_EQ(current_context(), expected_context);
  CHECK(is_the_drivers(block, 4 * MIB));
  omp_free(block, allocator);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(current_context(), expected_context);
  return NULL;
}

int main(int argc, char** argv) {
  const char* kind = argument(argc, argv, 1);
  if (equals(argument(argc, argv, 2), "usm")) {
    require_device();
    allocator = ompx_unified_shared_mem_alloc;
    is_the_drivers = is_usm;
  }
  CHECK_EQ(CUDA_CALL(cuInit, (unsigned), 0), 0);
  void* context = enter_context(kind);
  use_the_driver(context);
  run_in_thread(use_the_driver, NULL);

  // Memory made under the program's context must not die with it.
  void* block = filled(omp_alloc(100, allocator), 100, 1);
  leave_context(kind);
  CHECK(current_context() == NULL);
  CHECK(is_the_drivers(block, 100) && holds(block, 100, 1));
  return 0;
}
