// OpenACC's copies are pinned and its device memory is pooled, in queues too.
// test-flags: -foffload-memory=pinned -fno-openmp -fopenacc
// test-links: without-libgomp
// test-needs: nvptx
// test-backends: cuda-*
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_CUDA_OLD_PAGES=1
#include "testsuite/ompmem.modes/support/modes.h"

#include <openacc.h>

enum { ITEMS = 1 << 14, QUEUES = 2, ROUNDS = 400 };

int main(void) {
  int* arrays[QUEUES];
  for (int queue = 0; queue < QUEUES; queue++) arrays[queue] = calloc(ITEMS, sizeof(int));
  for (int round = 1; round <= ROUNDS; round++) {
    if (round == 5 && on_simulator()) sim()->reset_counts();
    for (int queue = 0; queue < QUEUES; queue++) {
      int* items = arrays[queue];
#pragma acc parallel loop copy(items[:ITEMS]) async(queue)
      for (int i = 0; i < ITEMS; i++) items[i] += 1 + queue;
    }
#pragma acc wait
    for (int queue = 0; queue < QUEUES; queue++)
      CHECK_EQ(arrays[queue][ITEMS - 1], round * (1 + queue));
  }
  CHECK(is_pinned(arrays[0], ITEMS * sizeof(int)));
  if (on_simulator()) {
    CHECK_EQ(sim()->bytes_copied(SIM_DEVICE_TO_HOST, SIM_PAGEABLE), 0);
    // GCC 12's plugin allocates each kernel's arguments itself, and frees them late.
    CHECK_LE(sim()->call_count("cuMemAlloc"),
             ROUNDS * QUEUES / 100 + (__GNUC__ < 13 ? ROUNDS * QUEUES : 0));
    CHECK_LE(sim()->live(SIM_DEVICE).allocations, 300);
  }
  for (int queue = 0; queue < QUEUES; queue++) free(arrays[queue]);
  acc_shutdown(acc_device_nvidia);
  if (on_simulator()) CHECK_LE(sim()->live(SIM_DEVICE).bytes, 64 * KIB);
  return 0;
}
