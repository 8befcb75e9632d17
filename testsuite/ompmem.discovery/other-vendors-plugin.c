// From GCC 14 on, libgomp's amdgcn plugin ends a program that counts devices where the HSA runtime
// finds no GPU. So ompmem does not make libgomp count them, even once an image has registered.
// test-needs: nvptx
// test-backends: cuda-sim
// test-links: linked
// test-prepare: [[ -f ${TEST_GCN_PLUGIN_DIR-}/libgomp-plugin-gcn.so.1 ]] || unsupported "no amdgcn plugin"
// test-run: OMPMEM_SIM_HSA_DEVICES=0 LD_LIBRARY_PATH=$TEST_GCN_PLUGIN_DIR:$TEST_BUILDDIR/drivers/hsa/.libs:$TEST_BUILDDIR/drivers/cuda/.libs
// test-run: OMPMEM_PLUGIN=cuda OMPMEM_SIM_HSA_DEVICES=0 LD_LIBRARY_PATH=$TEST_GCN_PLUGIN_DIR:$TEST_BUILDDIR/drivers/hsa/.libs:$TEST_BUILDDIR/drivers/cuda/.libs
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1) {
#pragma omp target
    {}
  }
  CHECK(is_usm(omp_alloc(100, ompx_unified_shared_mem_alloc), 100));
  CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  CHECK(omp_get_devices_all_allocator(omp_default_mem_space) != omp_null_allocator);
  ompmem_pool scratch = NULL;
  CHECK_OK(ompmem_get_scratch_pool(0, &scratch));
  CHECK_EQ(sim()->query(take(scratch, 100)).kind, SIM_DEVICE);
  CHECK(!is_loaded("libgomp-plugin"));
  return 0;
}
