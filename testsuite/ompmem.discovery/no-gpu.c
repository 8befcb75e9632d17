// Without a GPU, mlock pins silently, and libgomp is not made to look for devices.
// test-backends: cuda-sim
// test-prepare: module libcuda.so.1 empty.c
// test-prepare: cp libcuda.so.1 libhsa-runtime64.so.1
// test-run: OMPMEM_SIM_DEVICES=0
// test-run: CUDA_VISIBLE_DEVICES=
// test-run: OMPMEM_SIM_FAIL=cuInit:34
// test-run: OMPMEM_SIM_FAIL=cuInit:803
// test-run: OMPMEM_PLUGIN=none
// test-run: LD_LIBRARY_PATH=$PWD
// test-run: OMPMEM_PLUGIN=auto
// test-backends: mlock
// test-run: OMPMEM_SIM_DEVICES=0
// test-backends: hsa-sim
// test-run: ROCR_VISIBLE_DEVICES=
// test-backends: hsa-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

int main(void) {
#pragma omp parallel num_threads(2)
  CHECK(is_locked(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  CHECK(!is_loaded("libgomp-plugin"));
  return 0;
}
