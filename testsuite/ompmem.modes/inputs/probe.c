#include <stdlib.h>

#include "testsuite/ompmem.modes/inputs/expect.h"

int main(void) {
  void* block = malloc(PROBE_SIZE);
  expect_mode(block, PROBE_SIZE);
  free(block);
  return 0;
}
