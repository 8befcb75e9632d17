// The USM hooks get the plugin's own device numbers, and devices without them fall back.
// test-backends: hsa-sim
// test-needs: gcn
// test-prepare: module amd.so mock-plugin.c -DTYPE=8 -DDEVICES=3
// test-run: OMPMEM_PLUGIN=$PWD/amd.so OMPMEM_SIM_DEVICES=3 CUDA_VISIBLE_DEVICES=0,1
// test-stderr: 1 ^ompmem: cannot get
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

enum { NVIDIA_DEVICES = 2, AMD_DEVICES = 3 };

int main(void) {
  require_device();
  const omp_allocator_handle_t strict = USM_ALLOCATOR(OR_NULL);
  for (int device = 0; device < NVIDIA_DEVICES + AMD_DEVICES; device++) {
    omp_set_default_device(device);
    void* block = omp_alloc(100, strict);
    CHECK(device < NVIDIA_DEVICES ? block == NULL
                                  : holds(block, 100, '0' + device - NVIDIA_DEVICES));
    omp_set_default_device(0);
    omp_free(block, strict);
  }
  // The plugin checks the device of each free.
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  return 0;
}
