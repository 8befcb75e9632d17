// Small blocks still work under the 64 KiB `ulimit -l` of many batch systems; under 0, none does.
// test-backends: mlock
// test-stderr: 1 ^ompmem: cannot pin .*ulimit -l
// test-run: 64
// test-run: 0
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static void several_sizes_fit_at_once(void) {
  const size_t sizes[] = {24, 700, 3000, 10000};
  void* blocks[COUNT(sizes)];
  for (size_t i = 0; i < COUNT(sizes); i++) {
    blocks[i] = omp_alloc(sizes[i], ompx_pinned_mem_alloc);
    if (!is_locked(blocks[i], sizes[i])) FAIL("no locked block of %zu bytes", sizes[i]);
    CHECK(!grants(ompx_pinned_mem_alloc, MIB));
  }
  for (size_t i = 0; i < COUNT(sizes); i++) {
    CHECK(is_locked(blocks[i], sizes[i]));
    omp_free(blocks[i], ompx_pinned_mem_alloc);
  }
}

int main(int argc, char** argv) {
  if (sysconf(_SC_PAGESIZE) > 4096) unsupported("the limit is too few pages");
  const size_t limit = strtoul(argument(argc, argv, 1), NULL, 10) * KIB;
  limit_locked_memory(limit);
  if (limit > 0) {
    several_sizes_fit_at_once();
    CHECK(grants(ompx_pinned_mem_alloc, 56 * KIB));
  }
  CHECK(!grants(ompx_pinned_mem_alloc, limit + 1));
  void* spilled = omp_calloc(limit + 1, 1, ALLOCATOR(PINNED));
  CHECK(is_ordinary(spilled, limit + 1) && holds(spilled, limit + 1, 0));
  return 0;
}
