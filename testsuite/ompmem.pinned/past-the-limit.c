// Past the limit, few of the requests that fall back ask the driver again. What is freed is soon
// used for requests of any size.
// test-backends: cuda-sim
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

enum { BLOCKS = 2000, STEPS = 50000 };

int main(void) {
  limit_pinned_memory(2 * MIB);
  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED);
  static void* blocks[BLOCKS];
  unsigned seed = 3;
  for (int step = 0; step < STEPS; step++) {
    void** block = blocks + rand_r(&seed) % BLOCKS;
    omp_free(*block, allocator);
    CHECK((*block = omp_alloc(16 + rand_r(&seed) % 8000, allocator)) != NULL);
  }
  CHECK_LE(sim()->call_count("cuMemHostAlloc"), STEPS / 20);
  for (size_t i = 0; i < BLOCKS; i++) omp_free(blocks[i], allocator);
  usleep(50000);
  CHECK(is_pinned(omp_alloc(2 * MIB, allocator), 2 * MIB));
  return 0;
}
