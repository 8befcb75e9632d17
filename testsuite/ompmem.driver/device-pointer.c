// A kernel uses pinned memory through is_device_ptr, whether libgomp or ompmem opened the GPU
// first.
// test-needs: nvptx
// test-backends: cuda-*
// test-run: allocate-first
// test-run: offload-first
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/simulated.h"

static void check_gpu_is_used(void) {
  const struct sim_driver* simulated = sim_driver();
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  // The simulated driver runs a region's host version.
  CHECK(simulated != NULL ? simulated->launch_count() > 0 : !on_host || is_simulator(CUDA_LIBRARY));
}

static void double_on_the_device(int count) {
  int* values = omp_alloc(count * sizeof *values, ompx_pinned_mem_alloc);
  CHECK(is_pinned(values, count * sizeof *values));
  for (int i = 0; i < count; i++) values[i] = i;
#pragma omp target teams distribute parallel for is_device_ptr(values)
  for (int i = 0; i < count; i++) values[i] *= 2;
  for (int i = 0; i < count; i++) CHECK_EQ(values[i], 2 * i);
  omp_free(values, ompx_pinned_mem_alloc);
}

int main(int argc, char** argv) {
  if (equals(argument(argc, argv, 1), "offload-first")) check_gpu_is_used();
  for (int count = 10; count <= 1000000; count *= 10) {
    double_on_the_device(count);
    CHECK_EQ(omp_pause_resource(omp_pause_soft, omp_get_initial_device()), 0);
  }
  check_gpu_is_used();
  return 0;
}
