// Driver memory is portable and device-mapped, and needs nothing of `ulimit -l`.
// test-backends: cuda-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  limit_locked_memory(0);
  for (size_t size = 8; size <= 32 * MIB; size *= 4) {
    void* block = omp_alloc(size, ompx_pinned_mem_alloc);
    CHECK(is_pinned(block, size));
    CHECK_EQ(sim()->query(block).flags, SIM_PORTABLE | SIM_DEVICE_MAPPED);
  }
  return 0;
}
