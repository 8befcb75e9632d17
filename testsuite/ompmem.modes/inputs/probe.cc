#include "testsuite/ompmem.modes/inputs/expect.h"

int main() {
  char* block = new char[PROBE_SIZE];
  expect_mode(block, PROBE_SIZE);
  delete[] block;
  return 0;
}
