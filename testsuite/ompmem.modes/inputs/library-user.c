#include <stdlib.h>

#include "testsuite/ompmem.modes/inputs/expect.h"

int main(void) {
  void* block = block_from_library();
  expect_mode(block, PROBE_SIZE);
  free(block);
  return 0;
}
