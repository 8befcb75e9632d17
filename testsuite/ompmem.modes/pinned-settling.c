// Large blocks come from a driver only when it is known which device the process will use.
// The arguments are what settles that, and the device.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-backends: *-sim
// test-stderr: 0-1 ^ompmem: .*does not lock all memory
// test-run: OMPMEM_SIM_DEVICES=4 routine 2
// test-run: OMPMEM_SIM_DEVICES=4 routine 0
// test-run: OMPMEM_SIM_DEVICES=4 request 0
// test-run: OMPMEM_SIM_DEVICES=4 OMP_DEFAULT_DEVICE=3 environment 3
// test-run: OMPMEM_SIM_DEVICES=1 environment 0
// test-run: OMPMEM_SIM_DEVICES=4 CUDA_VISIBLE_DEVICES=2 environment 0
// test-backends: cuda-sim
#include "testsuite/ompmem.modes/support/settling.h"
#include "testsuite/support/allocators.h"

int main(int argc, char** argv) {
  const char* way = argument(argc, argv, 1);
  const int device = atoi(argument(argc, argv, 2));
  free(hidden(malloc(LARGE - 1)));
  CHECK(!sim()->is_initialized());

  if (!equals(way, "environment")) check_unsettled();
  if (equals(way, "routine")) omp_set_default_device(device);
  if (equals(way, "request")) CHECK(grants(ompx_pinned_mem_alloc, 1));
  check_settled_on(device);

  omp_set_default_device((device + 1) % sim()->device_count());
  check_settled_on(device);
  return 0;
}
