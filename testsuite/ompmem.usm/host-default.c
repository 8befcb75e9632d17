// While the default device is the host, USM is ordinary memory, and that is no failure.
// test-needs: gcn
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(void) {
  require_device();
  const omp_allocator_handle_t strict = USM_ALLOCATOR(OR_NULL);
  for (size_t size = 100; size <= MIB; size *= 100) {
    omp_set_default_device(omp_get_initial_device());
    void* of_host = omp_calloc(size, 1, strict);
    CHECK(is_plain(of_host, size) && holds(of_host, size, 0));

    omp_set_default_device(0);
    omp_free(of_host, strict);
    void* of_device = omp_alloc(size, strict);
    CHECK(is_shared(of_device, size));

    omp_set_default_device(omp_get_initial_device());
    omp_free(of_device, strict);
    CHECK(is_plain(omp_alloc(size, strict), size));
  }
  return 0;
}
