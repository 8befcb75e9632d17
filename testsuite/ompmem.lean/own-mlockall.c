// A program's own mlockall is charged for all that is mapped. One in C++ has about 2.2 MiB to spare
// under the usual limit.
// test-backends: mlock
// test-links: unlinked
// test-needs: gcc
#include "testsuite/support/kernel.h"

#include <omp.h>

int main(void) {
  char path[4096];
  snprintf(path, sizeof path, "%s/libompmem.so", setting("TEST_LIBDIR"));
  const size_t before = status_bytes("VmSize:");
  void* library = open_library(path, RTLD_NOW);
  for (int i = 0; i < 100; i++)
    CHECK(FUNCTION_IN(library, omp_alloc)(1000, omp_default_mem_alloc) != NULL);
  CHECK_LE(status_bytes("VmSize:") - before, 2200 * KIB);
  return 0;
}
