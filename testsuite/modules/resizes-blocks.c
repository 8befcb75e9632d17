// A module that grows and frees the program's blocks, as the manual advises under RTLD_DEEPBIND.
#include "testsuite/support/check.h"

#include <omp.h>

void grow_and_free_openmps(void* block, size_t size) {
  block = omp_realloc(block, 2 * size, omp_null_allocator, omp_null_allocator);
  CHECK(holds(block, size, 1));
  omp_free(block, omp_null_allocator);
}

void grow_and_free_mallocs(void* block, size_t size) {
  void* program = open_library(NULL, RTLD_NOW);
  block = FUNCTION_IN(program, realloc)(block, 2 * size);
  CHECK(holds(block, size, 1));
  FUNCTION_IN(program, free)(block);
}
