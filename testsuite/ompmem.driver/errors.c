// A driver error is reported, sends the request to its fallback, never to mlock, and passes.
// test-backends: cuda-sim
// test-stderr: 1+ ^ompmem: .*(304|OPERATING_SYSTEM)
// test-run: cuMemHostAlloc
// test-stderr: 0-1 ^ompmem: cannot pin
// test-run: cuDevicePrimaryCtxRetain
// test-stderr: 0-1 ^ompmem: cannot pin
// test-run: cuCtxPushCurrent
// test-stderr: 0-1 ^ompmem: cannot pin
// test-run: OMPMEM_QUIET=1 cuMemHostAlloc
// test-stderr: 0 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(int argc, char** argv) {
  const char* call = argument(argc, argv, 1);
  sim()->fail_call(call, CUDA_OPERATING_SYSTEM_ERROR, 0, SIM_FOREVER);
  CHECK(omp_alloc(100, ompx_pinned_mem_alloc) == NULL);
  CHECK(is_ordinary(omp_alloc(MIB, ALLOCATOR(PINNED)), MIB));
  CHECK_EQ(locked_bytes(), 0);
  CHECK_EQ(sim()->current_context().stack_depth, 0);

  sim()->fail_call(call, 0, 0, 0);
  CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  CHECK_EQ(sim()->device(0).primary_references, 1);
  return 0;
}
