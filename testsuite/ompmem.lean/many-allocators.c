// Live allocators with a small block each cost memory in proportion, and little of it.
// test-backends: mlock
// test-links: linked
// test-run: unlimited
// test-run: pool_size
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/workload.h"

enum { FEW = 1000, MANY = 10000, BLOCK_SIZE = 64 };

static void add_allocators(size_t count, bool limited) {
  for (size_t i = 0; i < count; i++) {
    pinned_block(BLOCK_SIZE, limited ? ALLOCATOR(PINNED, OR_NULL, POOL_SIZE(MIB + i))
                                     : ALLOCATOR(PINNED, OR_NULL));
  }
}

int main(int argc, char** argv) {
  const bool limited = equals(argument(argc, argv, 1), "pool_size");
  require_lock_limit(8 * MIB);

  const size_t before = exact_anonymous_bytes();
  add_allocators(FEW, limited);
  const size_t for_few = exact_anonymous_bytes() - before;
  add_allocators(MANY - FEW, limited);
  const size_t for_many = exact_anonymous_bytes() - before;

  printf("%zu KiB for %d allocators, %zu KiB for %d\n", for_few / KIB, FEW, for_many / KIB, MANY);
  fflush(stdout);
  CHECK_LE(MANY * BLOCK_SIZE, locked_bytes());
  CHECK_LE(for_many, MANY / FEW * for_few);
  CHECK_LE(for_many, MANY * KIB);
  return 0;
}
