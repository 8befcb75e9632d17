// Once warm, replacing 32 live blocks of 256 KiB to 16 MiB takes under one backend call per
// 100,000 operations.
// Arguments: distribution, seed.
// test-backends: mlock
// test-links: linked
// test-run: log-uniform 1
// test-run: log-uniform 2
// test-run: log-uniform 3
// test-run: uniform 4
// test-run: uniform 5
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/system_calls.h"
#include "testsuite/ompmem.lean/workload.h"

enum { WARM_UP = 200000, OPERATIONS = 1000000 };

static size_t (*distribution)(size_t, size_t);

static void replace_blocks(size_t operations) {
  static void* blocks[32];
  for (size_t i = 0; i < operations; i++) {
    void** block = &blocks[uniform(0, COUNT(blocks) - 1)];
    omp_free(*block, ompx_pinned_mem_alloc);
    *block = pinned_block(distribution(256 * KIB, 16 * MIB), ompx_pinned_mem_alloc);
  }
}

static void begin(void) { replace_blocks(1); }
static void warm_up(void) { replace_blocks(WARM_UP); }
static void go_on(void) { replace_blocks(OPERATIONS); }

int main(int argc, char** argv) {
  distribution = equals(argument(argc, argv, 1), "uniform") ? uniform : log_uniform;
  srand48((long)number_argument(argc, argv, 2));
  require_lock_limit(GIB);

  CHECK(system_calls_of(no_warm_up, begin).to_backend > 0);
  const size_t calls = system_calls_of(warm_up, go_on).to_backend;
  printf("%zu backend calls in %d operations\n", calls, OPERATIONS);
  fflush(stdout);
  CHECK_RELATION(calls, <, OPERATIONS / 100000);
  return 0;
}
