// Racing threads get exactly pool_size, and none keeps a share of it while idle or after its end.
// test-run: ordinary
// test-run: page-aligned
// test-backends: mlock
// test-run: pinned
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

enum { BLOCK = 250, BLOCKS = 4000, POOL = BLOCK * BLOCKS, THREADS = 4 };

static omp_allocator_handle_t allocator;
static void* blocks[2 * BLOCKS];

static int fill_from_a_team(void) {
  int granted = 0;
#pragma omp parallel for num_threads(THREADS) schedule(dynamic, 8) reduction(+ : granted)
  for (size_t i = 0; i < COUNT(blocks); i++) {
    blocks[i] = omp_alloc(BLOCK, allocator);
    granted += blocks[i] != NULL;
  }
  return granted;
}

static void empty_from_a_team(void) {
#pragma omp parallel for num_threads(THREADS) schedule(static, 1)
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], omp_null_allocator);
}

// The threads' needs add up to the pool exactly, so no request may be refused.
static void churn_at_the_limit(void) {
#pragma omp parallel num_threads(THREADS)
  for (int i = 0; i < 2000; i++) CHECK(grants(allocator, i % 2 == 0 ? POOL / THREADS : BLOCK));
}

static void* take_one_block(void* unused) {
  (void)unused;
  return omp_alloc(BLOCK, allocator);
}

int main(int argc, char** argv) {
  const bool pinned = equals(argument(argc, argv, 1), "pinned");
  const size_t alignment = equals(argv[1], "page-aligned") ? 4096 : 1;
  allocator = ALLOCATOR(PINNED_IF(pinned), ALIGNED(alignment), POOL_SIZE(POOL), OR_NULL);
  for (int round = 0; round < 5; round++) {
    CHECK_EQ(fill_from_a_team(), BLOCKS);
    CHECK(has_left(allocator, 0));
    empty_from_a_team();
    CHECK(has_left(allocator, POOL));
  }
  churn_at_the_limit();
  CHECK(run_in_thread(take_one_block, NULL) != NULL);
  CHECK(has_left(allocator, POOL - BLOCK));
  return 0;
}
