// OMPMEM_PINNED_LIMIT is never exceeded, and nearly all of it is usable.
// test-links: linked
// test-backends: mlock *-sim
// test-stderr: 1 ^ompmem: cannot pin .* OMPMEM_PINNED_LIMIT is 4 MiB; raise
// test-run: OMPMEM_PINNED_LIMIT=4M fill
// test-run: OMPMEM_PINNED_LIMIT=4M threads
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

static const size_t limit = 4 * MIB;

static void fill_with(size_t size) {
  static void* blocks[4 * MIB / 512 + 1];
  size_t count = 0;
  while ((blocks[count] = omp_alloc(size, ompx_pinned_mem_alloc)) != NULL) {
    CHECK_LE(++count * size, limit);
  }
  CHECK_LE(pinned_bytes(), limit);
  if (count * size < limit / 8 * 7) FAIL("only %zu blocks of %zu bytes fit", count, size);
  CHECK(is_pinned(blocks[count - 1], size));
  while (count > 0) omp_free(blocks[--count], ompx_pinned_mem_alloc);
}

static void* resize_at_random(void* first_seed) {
  unsigned seed = (unsigned)(uintptr_t)first_seed;
  void* block = NULL;
  for (int round = 0; round < 300; round++) {
    const size_t size = 1 + ((size_t)rand_r(&seed) % (3 * MIB) >> round % 3 * 4);
    void* resized = omp_realloc(block, size, ompx_pinned_mem_alloc, ompx_pinned_mem_alloc);
    CHECK_LE(pinned_bytes(), limit);
    if (resized == NULL) continue;
    CHECK(block == NULL || holds(resized, 1, 1));
    block = filled(resized, 1, 1);
  }
  omp_free(block, ompx_pinned_mem_alloc);
  return NULL;
}

int main(int argc, char** argv) {
  require_pinnable(2 * limit - MIB);
  if (equals(argument(argc, argv, 1), "threads")) {
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT(threads); i++) {
      threads[i] = start_thread(resize_at_random, (void*)i);
    }
    for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);
  } else {
    const size_t sizes[] = {512, 4100, 20000, 65536, 100000, MIB, 1900000};
    for (size_t i = 0; i < COUNT(sizes); i++) fill_with(sizes[i]);
  }
  CHECK(grants(ompx_pinned_mem_alloc, limit));
  CHECK(!grants(ompx_pinned_mem_alloc, limit + 1));
  CHECK(is_ordinary(omp_alloc(limit + 1, ALLOCATOR(PINNED)), limit));
  return 0;
}
