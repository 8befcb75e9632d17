// Every form of new takes large blocks from the driver, and small ones from the heap.
// test-flags: -foffload-memory=pinned -std=c++17
// test-links: linked
// test-stderr: 0-1 ^ompmem: .*does not lock all memory
#include "testsuite/ompmem.modes/support/new_forms.h"

#include <omp.h>

int main() {
  omp_set_default_device(0);
  check_new_forms(LARGE, is_drivers_if_large);
  check_new_forms(LARGE - 1, is_drivers_if_large);
  return 0;
}
