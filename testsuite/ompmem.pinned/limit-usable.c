// 7 MiB of an 8 MiB `ulimit -l` is usable at any block size, whatever was freed before.
// test-backends: mlock
// test-run: alone
// test-run: beside-idle-threads
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

static const size_t limit = 8 * MIB, usable = 7 * MIB;
static const size_t block_sizes[] = {16,      48,      64,      200,     512,    1000,   1100,
                                     2049,    4096,    4100,    8200,    10000,  16400,  33000,
                                     50000,   65536,   65600,   100000,  262144, 530000, 1 << 20,
                                     1100000, 1900000, 2500000, 3700000, 7 << 20};

// libgomp parks the threads when the region ends, with whatever they have cached.
static void let_threads_cache_blocks(void) {
#pragma omp parallel num_threads(8)
  for (size_t size = 16; size <= 64 * KIB; size += size / 2) {
    void* blocks[4];
    for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = omp_alloc(size, ompx_pinned_mem_alloc);
    for (size_t i = 0; i < COUNT(blocks); i++) {
      omp_free(filled(blocks[i], size, 1), ompx_pinned_mem_alloc);
    }
  }
}

static bool fills_usable_share(size_t size) {
  static void* blocks[7 * MIB / 16];
  size_t count = 0;
  while (count * size < usable && (blocks[count] = omp_alloc(size, ompx_pinned_mem_alloc))) count++;
  CHECK(count > 0 && is_locked(blocks[0], size) && is_locked(blocks[count - 1], size));
  CHECK_LE(count * size, locked_bytes());
  for (size_t i = 0; i < count; i++) omp_free(blocks[i], ompx_pinned_mem_alloc);
  if (count * size >= usable) return true;
  printf("blocks of %zu bytes ran out at %zu KiB\n", size, count * size / KIB);
  return false;
}

int main(int argc, char** argv) {
  const bool idle_threads = equals(argument(argc, argv, 1), "beside-idle-threads");
  limit_locked_memory(limit);
  bool all_fit = true;
  for (size_t i = 0; i < COUNT(block_sizes); i++) {
    if (idle_threads) let_threads_cache_blocks();
    all_fit &= fills_usable_share(block_sizes[i]);
  }
  return all_fit ? 0 : EXIT_CHECK_FAILED;
}
