// Before a request fails, free chunks go back to the driver, those of other devices too.
// test-backends: *-sim
// test-links: without-libgomp
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(void) {
  const omp_allocator_handle_t strict = USM_ALLOCATOR(OR_NULL);
  sim()->set_capacity(usm_kind(), 16 * MIB);
  const size_t sizes[] = {10 * MIB, 14 * MIB, 12 * MIB, 15 * MIB};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    omp_set_default_device((int)i / 2);
    void* block = omp_alloc(sizes[i], strict);
    CHECK(is_usm(block, sizes[i]));
    omp_free(block, strict);
  }
  return 0;
}
