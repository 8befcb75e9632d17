// Whatever the sizes, the footprint stays within 1.2 times the 16 B-rounded peak plus 2 MiB at
// every point while filling, and within 2.5 times the peak under steady replacement.
// Arguments: distribution, least and most size, live blocks, seed.
// test-backends: mlock
// test-links: linked
// test-run: uniform 1 128 100000 1
// test-run: uniform 16 4K 20000 2
// test-run: uniform 4K 64K 2000 3
// test-run: uniform 64K 1M 200 4
// test-run: uniform 1M 16M 24 5
// test-run: log-uniform 16 64K 4096 6
// test-run: log-uniform 16 1M 1000 7
// test-run: log-uniform 16 16M 200 8
// test-run: log-uniform 256K 16M 32 9
// test-run: bimodal 64 40K 3000 10
// test-run: bimodal 1000 3M 100 11
// test-run: uniform 17 17 100000 12
// test-run: uniform 1025 1025 30000 13
// test-run: uniform 4097 4097 10000 14
// test-run: uniform 33000 33000 1500 15
// test-run: uniform 65537 65537 800 16
// test-run: uniform 1048577 1048577 60 17
// test-run: uniform 2097153 2097153 40 18
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/workload.h"

struct block {
  void* memory;
  size_t rounded_size;
};

static size_t (*distribution)(size_t, size_t);
static size_t least, most, live, peak;
static omp_allocator_handle_t allocator;

static size_t bimodal(size_t small, size_t large) {
  return uniform(0, 1) == 0 ? uniform(small, small + small / 4) : uniform(large - large / 4, large);
}

static void replace(struct block* block) {
  omp_free(block->memory, allocator);
  live -= block->rounded_size;
  const size_t size = distribution(least, most);
  *block = (struct block){pinned_block(size, allocator), (size + 15) / 16 * 16};
  live += block->rounded_size;
  if (live > peak) peak = live;
}

static double larger(double left, double right) { return left > right ? left : right; }

int main(int argc, char** argv) {
  const char* name = argument(argc, argv, 1);
  distribution = equals(name, "uniform")   ? uniform
                 : equals(name, "bimodal") ? bimodal
                                           : log_uniform;
  least = number_argument(argc, argv, 2);
  most = number_argument(argc, argv, 3);
  const size_t count = number_argument(argc, argv, 4);
  srand48((long)number_argument(argc, argv, 5));
  require_lock_limit(GIB);

  struct block* blocks = resident_table(count, sizeof *blocks);
  const double before = (double)anonymous_bytes();
  allocator = ALLOCATOR(PINNED, OR_NULL);

  double filling = 0, steady = 0;
  for (size_t i = 0; i < count; i++) {
    replace(&blocks[i]);
    filling = larger(filling, ((double)anonymous_bytes() - before - 2 * MIB) / (double)peak);
  }
  CHECK_LE(live, locked_bytes());

  // The more blocks there are, the less one of them matters, and the fewer samples it takes.
  for (size_t i = 0; i < 50000 + 10 * count; i++) {
    replace(&blocks[uniform(0, count - 1)]);
    if (i % (1 + count / 100) != 0) continue;
    steady = larger(steady, ((double)anonymous_bytes() - before) / (double)peak);
  }
  CHECK_LE(live, locked_bytes());
  free(blocks);

  printf("%.3f times the peak + 2 MiB while filling, %.3f under replacement\n", filling, steady);
  fflush(stdout);
  CHECK(filling <= 1.2);
  CHECK(steady <= 2.5);
  return 0;
}
