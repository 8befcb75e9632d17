// Checks for the pinned mode on a simulated machine with several GPUs.
#ifndef OMPMEM_TESTSUITE_MODES_SETTLING_H
#define OMPMEM_TESTSUITE_MODES_SETTLING_H

#include "testsuite/ompmem.modes/support/modes.h"

// HSA has no contexts, and its pinned memory belongs to no GPU.
static inline void check_only_open_device_is(int expected) {
  if (on_hsa()) return;
  for (int device = 0; device < sim()->device_count(); device++) {
    const struct sim_device state = sim()->device(device);
    CHECK_EQ(state.primary_retains + state.contexts_created > 0, device == expected);
  }
}

static inline void check_unsettled(void) {
  void* block = malloc(MIB);
  CHECK(is_hosts(block, MIB));
  free(block);
  CHECK_EQ(pinned_bytes(), 0);
  check_only_open_device_is(SIM_NO_DEVICE);
}

static inline void check_settled_on(int device) {
  void* block = malloc(MIB);
  CHECK(is_pinned(block, MIB));
  if (!on_hsa()) CHECK_EQ(sim()->query(hidden(block)).device, device);
  free(block);
  check_only_open_device_is(device);
}

#endif
