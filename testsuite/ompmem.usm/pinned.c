// With the pinned trait, USM is the driver's pinned host memory, which never migrates.
// test-links: linked preloaded without-libgomp
// test-needs: gcn
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(void) {
  require_device();
  const omp_allocator_handle_t allocator = USM_ALLOCATOR(PINNED, OR_NULL);
  for (size_t size = 1; size <= MIB; size *= 32) {
    void* block = omp_calloc(size, 1, allocator);
    CHECK(is_pinned(block, size) && !is_usm(block, size) && holds(block, size, 0));
    block = omp_realloc(filled(block, size, 1), 2 * size, omp_null_allocator, omp_null_allocator);
    CHECK(is_pinned(block, 2 * size) && holds(block, size, 1));
    omp_free(block, allocator);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  if (on_simulator()) CHECK_EQ(pinned_bytes() + usm_bytes(), 0);
  return 0;
}
