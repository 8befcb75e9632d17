// A million small pinned blocks take fewer than 50 allocations from the driver.
// test-backends: *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

static void* blocks[1000000];

static void allocate_and_free_all(void) {
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = omp_alloc(64, ompx_pinned_mem_alloc);
    CHECK(i % 1000 == 0 ? is_pinned(blocks[i], 64) : blocks[i] != NULL);
  }
  CHECK_LE(pinned_bytes(), 2 * 64 * COUNT(blocks));
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], ompx_pinned_mem_alloc);
}

int main(void) {
  allocate_and_free_all();
  const uint64_t allocations = sim()->call_count(call_to("pin"));
  CHECK(allocations > 0);
  CHECK_LE(allocations, 49);

  // A driver's free waits for the GPU, so the chunks stay for the next time.
  allocate_and_free_all();
  CHECK_EQ(sim()->call_count(call_to("unpin")), 0);
  CHECK_EQ(sim()->call_count(call_to("pin")), allocations);
  return 0;
}
