// A driver error is reported, sends the request to its fallback, never to mlock, and passes.
// test-stderr: 1+ ^ompmem: .*(304|OPERATING_SYSTEM|HSA_STATUS_ERROR)
// test-stderr: 0-1 ^ompmem: cannot pin
// test-backends: cuda-sim
// test-run: cuMemHostAlloc
// test-run: cuDevicePrimaryCtxRetain
// test-run: cuCtxPushCurrent
// test-run: OMPMEM_QUIET=1 cuMemHostAlloc
// test-stderr: 0 ^ompmem: cannot pin
// test-run: hsa_amd_memory_pool_allocate
// test-backends: hsa-sim
// test-run: hsa_amd_agents_allow_access
// test-backends: hsa-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

int main(int argc, char** argv) {
  const char* call = argument(argc, argv, 1);
  break_call(call);
  CHECK(omp_alloc(100, ompx_pinned_mem_alloc) == NULL);
  CHECK(is_ordinary(omp_alloc(MIB, ALLOCATOR(PINNED)), MIB));
  CHECK_EQ(locked_bytes() + pinned_bytes(), 0);
  CHECK_EQ(sim()->current_context().stack_depth, 0);

  mend_call(call);
  CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  if (!on_hsa()) CHECK_EQ(sim()->device(0).primary_references, 1);
  return 0;
}
