// AddressSanitizer finds nothing in a correct program.
// test-flags: -fsanitize=address
// test-links: linked
// test-backends: mlock cuda-sim
// test-run: ASAN_OPTIONS=detect_leaks=0
#include "testsuite/ompmem.bugs/support/correct_use.h"

int main(void) {
  for_each_subject(use_correctly);
  return 0;
}
