// A loop that allocates and frees one 1 GiB buffer stops calling the backend after two rounds.
// test-backends: mlock
// test-links: linked
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/system_calls.h"
#include "testsuite/ompmem.lean/workload.h"

static void one_round(void) {
  omp_free(pinned_block(GIB, ompx_pinned_mem_alloc), ompx_pinned_mem_alloc);
}

static void two_rounds(void) {
  one_round();
  one_round();
  CHECK_LE(GIB, locked_bytes());
}

static void more_rounds(void) {
  for (int round = 0; round < 20; round++) one_round();
}

int main(void) {
  require_lock_limit(2 * GIB);
  CHECK_EQ(system_calls_of(two_rounds, more_rounds).to_backend, 0);
  return 0;
}
