// Watches what target regions do on the simulated driver. Elsewhere their results must tell.
#ifndef OMPMEM_TESTSUITE_MODES_LAUNCHES_H
#define OMPMEM_TESTSUITE_MODES_LAUNCHES_H

#include "testsuite/ompmem.modes/support/modes.h"

// NOLINTBEGIN(modernize-*): this header is C.

static inline void check_kernel_got_without_copies(void* block) {
  if (!on_simulator()) return;
  struct sim_launch launch;
  CHECK(sim()->last_launch(&launch) && launch.ran);
  bool got = false;
  for (size_t i = 0; i < launch.argument_count; i++) got |= launch.arguments[i] == (uintptr_t)block;
  CHECK(got);
  CHECK_EQ(sim()->bytes_copied(SIM_HOST_TO_DEVICE, SIM_MANAGED), 0);
  CHECK_EQ(sim()->bytes_copied(SIM_DEVICE_TO_HOST, SIM_MANAGED), 0);
}

// NOLINTEND(modernize-*)

#endif
