// However often requests have been refused, blocks that are then freed serve one of another size.
// test-links: without-libgomp
// test-backends: mlock *-sim
// test-stderr: 1 ^ompmem: cannot pin
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(void) {
  const omp_allocator_handle_t pinned = ompx_pinned_mem_alloc;
  limit_pinned_memory(2 * MIB);
  void* blocks[64] = {0};
  for (size_t count = 0; (blocks[count] = omp_alloc(64 * KIB, pinned)) != NULL;)
    CHECK(++count < COUNT(blocks));
  for (int i = 0; i < 3; i++) CHECK(!grants(pinned, 64 * KIB));
  omp_free(blocks[0], pinned);
  CHECK(is_pinned(omp_alloc(32 * KIB, pinned), 32 * KIB));
  return 0;
}
