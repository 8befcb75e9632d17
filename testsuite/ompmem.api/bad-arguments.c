// A bad handle or alignment gives NULL and a message, and no fallback.
// test-backends: mlock
// test-stderr: 1 ^ompmem:
// test-run: unknown-handle
// test-run: destroyed-handle
// test-run: aligned_alloc
// test-stderr: 1 48
// test-run: aligned_calloc
// test-stderr: 1 48
#include "testsuite/support/allocators.h"

static void* attempt(const char* name) {
  const omp_allocator_handle_t allocator = ALLOCATOR(POOL_SIZE(MIB));
  if (equals(name, "unknown-handle")) return omp_alloc(96, (omp_allocator_handle_t)77);
  if (equals(name, "aligned_alloc")) return omp_aligned_alloc(opaque(48), 96, allocator);
  if (equals(name, "aligned_calloc")) return omp_aligned_calloc(opaque(48), 2, 48, allocator);
  CHECK(equals(name, "destroyed-handle"));
  CHECK(grants(allocator, 96));
  omp_destroy_allocator(allocator);
  return omp_alloc(96, allocator);
}

int main(int argc, char** argv) {
  CHECK(attempt(argument(argc, argv, 1)) == NULL);
  CHECK(grants(omp_default_mem_alloc, 96));
  return 0;
}
