// The pointer just past a USM block reaches the kernel as it is, wherever the block lies.
// test-needs: nvptx
// test-backends: cuda-*
#include "testsuite/support/offload.h"

int main(void) {
  require_device();
  for (size_t size = MIB; size <= 16 * MIB; size *= 2) {
    char* begin = new_block(size, true);
    char* end = begin + size;
    size_t distance = 0;
#pragma omp target map(from : distance)
    distance = end - begin;
    CHECK_EQ(distance, size);
  }
  return 0;
}
