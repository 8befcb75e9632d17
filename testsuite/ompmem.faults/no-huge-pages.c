// Everything works with huge pages switched off.
// test-links: without-libgomp
// test-stderr: 0-1 ^ompmem: cannot pin .*pool_size
#include "testsuite/ompmem.faults/scenario.h"

#include <sys/prctl.h>

int main(void) {
  if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) != 0) unsupported("huge pages cannot be switched off");
  require_pinnable(7 * MIB);
  run_scenario();
  check_recovery();
  return 0;
}
