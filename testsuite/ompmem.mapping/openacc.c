// OpenACC keeps working beside USM: an allocation does not open libgomp's device before it can.
// GCC 12 offloads only one of the two models in a program, and -fopenacc brings libgomp back.
// test-needs: nvptx
// test-backends: mlock cuda-*
// test-flags: -fno-openmp -fopenacc
// test-links: without-libgomp
#include "testsuite/support/offload.h"

static void increment_with_openacc(int* items) {
#pragma acc parallel loop copy(items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
  CHECK(copied(1, 1));
}

int main(void) {
  int* shared = new_items(true);
  int* other = new_items(false);
  increment_with_openacc(other);
  CHECK(omp_target_is_present(shared, 0));
  increment_with_openacc(other);
  CHECK(grew_by(shared, 0) && grew_by(other, 2));
  return 0;
}
