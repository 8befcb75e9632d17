// OMPMEM_KEEP bounds what stays cached. The arguments are the least and the most, in KiB.
// test-links: linked
// test-backends: mlock *-sim
// test-run: OMPMEM_KEEP=0 0 0
// test-run: OMPMEM_KEEP=1M 0 1024
// test-run: OMPMEM_KEEP=1G 6144 1048576
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static void use_and_free(size_t size, size_t count) {
  void* blocks[64];
  for (size_t i = 0; i < count; i++) {
    blocks[i] = filled(omp_alloc(size, ompx_pinned_mem_alloc), size, 1);
  }
  for (size_t i = 0; i < count; i++) omp_free(blocks[i], ompx_pinned_mem_alloc);
}

int main(int argc, char** argv) {
  const size_t least = strtoul(argument(argc, argv, 1), NULL, 10) * KIB;
  const size_t most = strtoul(argument(argc, argv, 2), NULL, 10) * KIB;
  require_pinnable(8 * MIB);
  // Repetition would teach the default policy to keep more.
  for (int round = 0; round < 5; round++) {
    use_and_free(MIB, 6);
    CHECK_LE(least, pinned_bytes());
    CHECK_LE(pinned_bytes(), most);
  }
  // The thread's cache may hold as much again.
  use_and_free(20000, 64);
  CHECK_LE(pinned_bytes(), 2 * most);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(pinned_bytes(), 0);
  return 0;
}
