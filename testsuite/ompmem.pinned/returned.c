// Destroying the last pinned allocator leaves room for other libraries that pin memory.
// test-backends: mlock *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static void use_and_destroy(size_t total, size_t size) {
  static void* blocks[64 * MIB / 512];
  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED, OR_NULL);
  // Coming back for the same memory teaches a pool to keep it.
  for (int round = 0; round < 3; round++) {
    for (size_t i = 0; i < total / size; i++)
      CHECK((blocks[i] = omp_alloc(size, allocator)) != NULL);
    CHECK_LE(total / size * size, pinned_bytes());
    for (size_t i = 0; i < total / size; i++) omp_free(blocks[i], allocator);
  }
  omp_destroy_allocator(allocator);
}

int main(void) {
  if (on_mlock()) limit_locked_memory(8 * MIB);
  const size_t sizes[] = {5 * MIB, 200000, 40000, 512};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    use_and_destroy(on_mlock() ? 5 * MIB : 64 * MIB, sizes[i]);
    CHECK_LE(pinned_bytes(), on_mlock() ? MIB : 8 * MIB);
    CHECK(!on_mlock() || can_lock(7 * MIB));
  }
  return 0;
}
