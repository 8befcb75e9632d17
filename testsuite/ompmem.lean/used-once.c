// At most 8 MiB stay locked after a gibibyte was used once and freed.
// Arguments: least and most size, the order of freeing.
// test-backends: mlock
// test-links: linked
// test-run: 1M 20M in-order
// test-run: 1M 20M shuffled
// test-run: 16K 512K shuffled
// test-run: 48 400 in-order
// test-run: 48 400 shuffled
// test-run: 16 8K shuffled
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/workload.h"

static void shuffle(void** blocks, size_t count) {
  for (size_t i = count - 1; i > 0; i--) {
    const size_t other = uniform(0, i);
    void* block = blocks[i];
    blocks[i] = blocks[other];
    blocks[other] = block;
  }
}

int main(int argc, char** argv) {
  const size_t least = number_argument(argc, argv, 1), most = number_argument(argc, argv, 2);
  require_lock_limit(GIB + GIB / 2);
  srand48(1);

  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED, OR_NULL);
  void** blocks = calloc(GIB / least + 1, sizeof *blocks);
  CHECK(blocks != NULL);
  size_t count = 0;
  for (size_t asked = 0; asked < GIB; count++) {
    const size_t size = uniform(least, most);
    blocks[count] = pinned_block(size, allocator);
    asked += size;
  }
  CHECK_LE(GIB, locked_bytes());

  if (equals(argument(argc, argv, 3), "shuffled")) shuffle(blocks, count);
  for (size_t i = 0; i < count; i++) omp_free(blocks[i], allocator);
  free(blocks);
  printf("%zu KiB still locked\n", locked_bytes() / KIB);
  fflush(stdout);
  CHECK_LE(locked_bytes(), 8 * MIB);
  return 0;
}
