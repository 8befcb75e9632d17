// Only OpenMP's default device is opened, or the first capable one, and the choice lasts.
// The arguments are the expected device and any number for omp_set_default_device.
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 0
// test-run: OMPMEM_SIM_DEVICES=4 OMP_DEFAULT_DEVICE=2 2
// test-run: OMPMEM_SIM_DEVICES=4 OMP_DEFAULT_DEVICE=2 3 3
// test-run: OMPMEM_SIM_DEVICES=4 OMP_DEFAULT_DEVICE=9 0
// test-run: OMPMEM_SIM_DEVICES=4 0 4
// test-run: OMPMEM_SIM_DEVICES=4 CUDA_VISIBLE_DEVICES=3,2 OMP_DEFAULT_DEVICE=1 1
// test-run: OMPMEM_SIM_DEVICES=4 OMP_TARGET_OFFLOAD=disabled OMP_DEFAULT_DEVICE=2 2
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_ATTRIBUTE=0:19=0 1
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(int argc, char** argv) {
  const int expected = atoi(argument(argc, argv, 1));
  if (argc > 2) omp_set_default_device(atoi(argv[2]));
  CHECK_EQ(sim()->query(omp_alloc(100, ompx_pinned_mem_alloc)).device, expected);

  omp_set_default_device((expected + 1) % sim()->device_count());
  CHECK_EQ(sim()->query(omp_alloc(32 * MIB, ompx_pinned_mem_alloc)).device, expected);
  for (int device = 0; device < sim()->device_count(); device++) {
    CHECK_EQ(sim()->device(device).primary_retains > 0, device == expected);
    CHECK_EQ(sim()->device(device).contexts_created, 0);
  }
  return 0;
}
