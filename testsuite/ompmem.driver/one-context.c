// ompmem and libgomp share each GPU's primary context, whichever comes first, so they work where
// the compute mode allows only one.
// test-needs: nvptx
// test-backends: cuda-*
// test-run: OMPMEM_SIM_ATTRIBUTE=0:20=3 ompmem-first
// test-run: OMPMEM_SIM_ATTRIBUTE=0:20=3 libgomp-first
// test-run: OMPMEM_SIM_ATTRIBUTE=0:20=3,1:20=3 OMPMEM_SIM_DEVICES=2 two-devices
// test-run: OMPMEM_SIM_ATTRIBUTE=0:20=3 own-context
// test-run: reset-at-the-end
// test-run: OMPMEM_OFFLOAD_HOOKS=0 apart
// test-backends: cuda-sim
// test-run: OMPMEM_PLUGIN=none apart
// test-backends: cuda-sim
#include "testsuite/support/gpu_work.h"
#include "testsuite/support/offload.h"
#include "testsuite/support/process.h"

static void* current_context(void) {
  void* context = NULL;
  CHECK_EQ(CUDA_CALL(cuCtxGetCurrent, (void**), &context), 0);
  return context;
}

static void* owner_of(void* memory) {
  enum { CONTEXT = 1 };
  void* context = NULL;
  CHECK(cuda_pointer_attribute(&context, CONTEXT, address_of(memory)));
  return context;
}

static void run_a_region(int device, int* items) {
#pragma omp target device(device) map(items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
  CHECK(grew_by(items, 1));
}

static void* libgomps_context(int device) {
  run_a_region(device, new_items(false));
  void* memory = omp_target_alloc(100, device);
  void* context = owner_of(memory);
  omp_target_free(memory, device);
  return context;
}

static void* use_both(void* unused) {
  int* pinned = omp_alloc(PAYLOAD, ompx_pinned_mem_alloc);
  CHECK(is_pinned(pinned, PAYLOAD));
  int* shared = new_items(true);
  run_a_region(0, numbered(pinned));
  run_a_region(0, shared);
  CHECK(owner_of(pinned) == libgomps_context(0) && owner_of(shared) == owner_of(pinned));
  return unused;
}

// libgomp leaves its context current, and some of its own calls count on that.
static void check_one_context(int device) {
  void* const context = libgomps_context(device);
  CHECK(current_context() == context && context == primary_context(device));
  if (!on_simulator()) return;
  CHECK_EQ(sim()->device(device).contexts_created, 0);
  CHECK_EQ(sim()->current_context().stack_depth, 1);
}

int main(int argc, char** argv) {
  const char* what = argument(argc, argv, 1);
  if (equals(what, "own-context")) {
    void* own = new_context(0);
    enter_context(own);
    CHECK(libgomps_context(0) == own && current_context() == own);
    if (on_simulator()) CHECK_EQ(sim()->device(0).primary_retains, 0);
  } else if (equals(what, "apart")) {
    CHECK(libgomps_context(0) != primary_context(0));
  } else if (equals(what, "reset-at-the-end")) {
    check_one_context(0);
    void* memory = omp_target_alloc(100, 0);
    CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
    omp_target_free(memory, 0);
  } else {
    if (!equals(what, "ompmem-first")) libgomps_context(0);
    use_both(NULL);
    run_in_thread(use_both, NULL);
    for (int device = 0; device < devices_to_test(); device++) check_one_context(device);
  }
  return 0;
}
