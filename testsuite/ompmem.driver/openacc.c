// OpenACC works in the shared context: its queues free from callbacks, its shutdown gives the
// context up, and a reset at the end does no harm.
// test-needs: nvptx
// test-backends: cuda-*
// test-flags: -fno-openmp -fopenacc
// test-links: without-libgomp
// test-run: OMPMEM_SIM_ATTRIBUTE=0:20=3
#include "testsuite/support/gpu_work.h"

#include <openacc.h>

static void count_in_a_queue(void) {
  static int items[1000];
  const int before = items[999];
#pragma acc parallel loop copy(items) async(1)
  for (int i = 0; i < 1000; i++) items[i]++;
#pragma acc wait
  CHECK_EQ(items[999], before + 1);
}

int main(void) {
  count_in_a_queue();
  acc_shutdown(acc_device_nvidia);
  unsigned flags = 0;
  int is_active = 1;
  void* current = &current;
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxGetState, (int, unsigned*, int*), 0, &flags, &is_active), 0);
  CHECK_EQ(CUDA_CALL(cuCtxGetCurrent, (void**), &current), 0);
  CHECK(!is_active && current == NULL);

  acc_init(acc_device_nvidia);
  count_in_a_queue();
  CHECK(acc_get_current_cuda_context() == primary_context(0));
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
  return 0;
}
