// The debug settings trace discovery and each call of the backend.
// test-run: OMPMEM_DEBUG=0
// test-run: OMPMEM_DEBUG=1
// test-stderr: 3+ ^ompmem: debug: .
// test-run: OMPMEM_DEBUG=1 OMPMEM_QUIET=1
// test-stderr: 3+ ^ompmem: debug: .
// test-run: GOMP_DEBUG=1
// test-stderr: 3+ ^ompmem: debug: .
// test-stderr: 0+ .
// test-run: OMPMEM_DEBUG=1
// test-backends: mlock
// test-stderr: 0+ ^ompmem: debug: .
// test-stderr: 1+ mlock
// test-stderr: 2+ (3 MiB|3\.0 MiB|3072 KiB|3145728)
// test-run: OMPMEM_DEBUG=1
// test-backends: cuda-*
// test-stderr: 0+ ^ompmem: debug: .
// test-stderr: 1+ cuda
// test-run: OMPMEM_DEBUG=1
// test-backends: hsa-*
// test-stderr: 0+ ^ompmem: debug: .
// test-stderr: 1+ hsa
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  void* block = omp_alloc(3 * MIB, ompx_pinned_mem_alloc);
  CHECK(is_pinned(block, 3 * MIB));
  omp_free(block, ompx_pinned_mem_alloc);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  return 0;
}
