// With both vendors present, NVIDIA's devices come first, with or without libgomp. The argument
// has a digit for each of those: its physical number.
// test-backends: hsa-sim
// test-links: linked preloaded without-libgomp
// test-needs: gcn
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_SIM_HSA_DEVICES=2 CUDA_VISIBLE_DEVICES=0,1,2 012
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_SIM_HSA_DEVICES=2 CUDA_VISIBLE_DEVICES=2,0 20
// test-run: OMPMEM_SIM_DEVICES=3 ROCR_VISIBLE_DEVICES=1 CUDA_VISIBLE_DEVICES=1 1
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(int argc, char** argv) {
  require_device();
  const char* physical = argument(argc, argv, 1);
  const struct sim_driver* cuda = sim_driver_named(CUDA_LIBRARY);
  const int first_amd = (int)strlen(physical);
  for (int device = first_amd + sim()->device_count() - 1; device >= 0; device--) {
    omp_set_default_device(device);
    void* block = filled(omp_alloc(100, ompx_unified_shared_mem_alloc), 100, 1);
    CHECK(sim_has(device < first_amd ? cuda : sim(), SIM_MANAGED, block, 100));
    if (device < first_amd) {
      CHECK_EQ(cuda->device(cuda->query(block).device).physical_number, physical[device] - '0');
    }
    omp_set_default_device(0);
    omp_free(block, omp_null_allocator);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(cuda->live(SIM_MANAGED).bytes + usm_bytes(), 0);
  return 0;
}
