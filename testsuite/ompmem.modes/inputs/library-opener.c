// Opens the library as Python opens an extension module.
#include "testsuite/support/check.h"

#include "testsuite/ompmem.modes/inputs/expect.h"

int main(void) {
  void* block = FUNCTION_IN(open_library("./library.so", RTLD_NOW), block_from_library)();
  expect_mode(block, PROBE_SIZE);
  free(block);
  return 0;
}
