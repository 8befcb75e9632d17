// libgomp copies mapped data straight from and to pinned blocks, which outlive its own context.
// test-needs: nvptx
// test-backends: cuda-*
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

// Larger than what libgomp gathers in a buffer of its own.
enum { FIRST_SIZE = 100000, LAST_SIZE = 10000000 };

static unsigned char* data;

// Registered before libgomp opens the device, so it runs after libgomp has closed it.
static void check_data_after_libgomp(void) {
  CHECK(holds(data, FIRST_SIZE, 4));
  omp_free(data, ompx_pinned_mem_alloc);
}

static void increment_on_the_device(unsigned char* bytes, size_t count) {
#pragma omp target teams distribute parallel for map(tofrom : bytes [0:count])
  for (size_t i = 0; i < count; i++) bytes[i]++;
}

int main(void) {
  const struct sim_driver* simulated = sim_driver();
  data = omp_alloc(1, ompx_pinned_mem_alloc);
  CHECK_EQ(atexit(check_data_after_libgomp), 0);
  CHECK(omp_get_num_devices() > 0);
  for (size_t size = FIRST_SIZE; size <= LAST_SIZE; size *= 10) {
    data = filled(omp_realloc(data, size, omp_null_allocator, omp_null_allocator), size, 3);
    CHECK(is_pinned(data, size));
    if (simulated != NULL) simulated->reset_counts();
    increment_on_the_device(data, size);
    CHECK(holds(data, size, 4));
    if (simulated == NULL) continue;
    CHECK_EQ(simulated->bytes_copied(SIM_HOST_TO_DEVICE, SIM_PINNED), size);
    CHECK_EQ(simulated->bytes_copied(SIM_DEVICE_TO_HOST, SIM_PINNED), size);
  }
  return 0;
}
