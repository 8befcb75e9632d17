// Tracing keeps no memory for a construct that has ended.
// test-needs: nvptx
// test-links: linked
// test-backends: cuda-sim
// test-run: OMPMEM_TRACE=$PWD/footprint.trace
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.trace/reader.h"

enum { WARM_UP = 50, ROUNDS = 1000, MOST_BYTES_PER_ROUND = 64 };

static void run_each_construct(int rounds) {
  int value = 0;
  for (int i = 0; i < rounds; i++) {
#pragma omp target enter data map(to : value)
#pragma omp target data map(value)
    {
#pragma omp target map(value)
      value++;
#pragma omp target update from(value)
    }
#pragma omp target exit data map(from : value)
  }
  CHECK_EQ(value, rounds);
}

int main(void) {
  run_each_construct(WARM_UP);
  const size_t before = exact_anonymous_bytes();
  run_each_construct(ROUNDS);
  CHECK_LE(exact_anonymous_bytes(), before + (size_t)ROUNDS * MOST_BYTES_PER_ROUND);
  CHECK_EQ(own_trace().copied[1][PAGEABLE_KIND], 2 * sizeof(int) * (WARM_UP + ROUNDS));
  return 0;
}
