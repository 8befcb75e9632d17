// Locked memory and metadata together stay close to what was asked for.
// Arguments: blocks, least and most size, the percentage allowed, seed.
// test-backends: mlock
// test-links: linked
// test-run: 100000 48 400 112 1
// test-run: 100000 48 400 112 2
// test-run: 40 1M 20M 102 1
// test-run: 40 1M 20M 102 2
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/workload.h"

int main(int argc, char** argv) {
  const size_t count = number_argument(argc, argv, 1), least = number_argument(argc, argv, 2),
               most = number_argument(argc, argv, 3), percent = number_argument(argc, argv, 4);
  srand48((long)number_argument(argc, argv, 5));
  require_lock_limit(count * most);

  const size_t before = exact_anonymous_bytes();
  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED, OR_NULL);
  size_t asked = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t size = uniform(least, most);
    pinned_block(size, allocator);
    asked += size;
  }
  const size_t footprint = exact_anonymous_bytes() - before;
  printf("%.4f bytes per byte asked\n", (double)footprint / (double)asked);
  fflush(stdout);
  CHECK_LE(asked, locked_bytes());
  CHECK_LE(locked_bytes(), footprint);
  CHECK_LE(footprint, asked * percent / 100);
  return 0;
}
