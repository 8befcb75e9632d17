// Threads that make the first pinned request together all get the one chosen device.
// test-backends: *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
#pragma omp parallel num_threads(8)
  {
#pragma omp barrier
    CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  }
  CHECK_EQ(on_hsa() ? sim()->call_count("hsa_init") : (uint64_t)sim()->device(0).primary_references,
           1);
  CHECK_EQ(locked_bytes(), 0);
  return 0;
}
