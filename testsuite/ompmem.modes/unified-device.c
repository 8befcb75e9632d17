// The first allocation opens the device that the environment names, and no other.
// test-flags: -foffload-memory=unified
// test-links: linked without-libgomp
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_DEVICES=4 0
// test-run: OMPMEM_SIM_DEVICES=4 OMP_DEFAULT_DEVICE=2 2
// test-run: OMPMEM_SIM_DEVICES=4 CUDA_VISIBLE_DEVICES=3 0
#include "testsuite/ompmem.modes/support/settling.h"

int main(int argc, char** argv) {
  const int device = atoi(argument(argc, argv, 1));
  CHECK(!sim()->is_initialized());
  void* block = hidden(malloc(1));
  if (!has_usm_device()) unsupported("libgomp has no device");
  CHECK(is_usm(block, 1));
  CHECK_EQ(sim()->query(block).device, device);
  check_only_open_device_is(device);
  free(block);
  return 0;
}
