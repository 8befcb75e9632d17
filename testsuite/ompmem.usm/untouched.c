// Touching USM migrates it, so the pool never does: here that would be fatal.
// test-backends: *-sim
// test-needs: gcn
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(void) {
  require_device();
  for (size_t size = 16; size <= MIB; size *= 16) {
    void* block = omp_alloc(size, ompx_unified_shared_mem_alloc);
    const struct sim_allocation chunk = sim()->query((void*)address_of(block));
    CHECK_EQ(chunk.kind, SIM_MANAGED);
    CHECK_EQ(mprotect(chunk.base, chunk.size, PROT_NONE), 0);
    omp_free(block, omp_null_allocator);
    CHECK(grants(ompx_unified_shared_mem_alloc, size));
    CHECK_EQ(mprotect(chunk.base, chunk.size, PROT_READ | PROT_WRITE), 0);
  }
  return 0;
}
