// A copy of libgomp, as in a Python wheel, still finds the system's plugin, and so ompmem expects
// it to have a device.
// test-needs: nvptx
// test-backends: cuda-sim
// test-links: linked
// test-prepare: mkdir -p moved && cp "$(runtime_of "$TEST_CC")" moved/libgomp.so.1
// test-run: LD_LIBRARY_PATH=$PWD/moved:$TEST_BUILDDIR/drivers/cuda/.libs
#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

int main(void) {
  void* block = omp_alloc(100, ompx_unified_shared_mem_alloc);
  CHECK(is_loaded("moved/libgomp.so") && !is_loaded("libgomp-plugin"));
  require_device();
  CHECK(is_usm(block, 100));
  return 0;
}
