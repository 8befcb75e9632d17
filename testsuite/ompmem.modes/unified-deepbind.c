// The manual's ways for a module that is opened with RTLD_DEEPBIND to free the program's blocks.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-backends: cuda-*
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
// test-prepare: module resizes.so resizes-blocks.c -fopenmp -L$TEST_LIBDIR -lompmem
#include "testsuite/support/check.h"

#include <omp.h>

void grow_and_free_openmps(void* block, size_t size);
void grow_and_free_mallocs(void* block, size_t size);

int main(void) {
  void* module = open_library("./resizes.so", RTLD_NOW | RTLD_DEEPBIND);
  for (size_t size = 100; size < 2 * MIB; size *= 100) {
    void* block = filled(omp_alloc(size, ompx_pinned_mem_alloc), size, 1);
    FUNCTION_IN(module, grow_and_free_openmps)(block, size);
    FUNCTION_IN(module, grow_and_free_mallocs)(filled(malloc(size), size, 1), size);
  }
  return 0;
}
