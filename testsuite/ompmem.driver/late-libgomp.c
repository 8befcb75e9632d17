// A libgomp that arrives after ompmem has started takes the primary context too. Its module can
// be unloaded, even after a reset.
// test-needs: nvptx
// test-backends: cuda-sim
// test-links: unlinked
// test-prepare: module plain.so offload-module.c -fopenmp
// test-prepare: module linked.so offload-module.c $TEST_LIBS
// test-run: ./linked.so
// test-run: LD_PRELOAD=$TEST_LIBDIR/libompmem.so ./plain.so
#include "testsuite/support/pinning.h"

int counts_devices_then_offloads(void);

int main(int argc, char** argv) {
  CHECK(!is_loaded("libgomp.so"));
  void* module = open_library(argument(argc, argv, 1), RTLD_NOW | RTLD_LOCAL);
  CHECK(!is_loaded(CUDA_LIBRARY));
  CHECK(FUNCTION_IN(module, counts_devices_then_offloads)());
  CHECK_EQ(sim()->launch_count(), 1);
  CHECK_EQ(sim()->device(0).contexts_created, 0);
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
  CHECK_EQ(dlclose(module), 0);
  CHECK(!is_loaded(argv[1] + strlen(".")));
  return 0;
}
