// A request that the backend refuses follows its fallback, leaks nothing and is reported once.
// test-backends: mlock *-sim
// test-run: OMPMEM_QUIET=1
// test-run: OMPMEM_QUIET=0
// test-stderr: 1 ^ompmem: cannot pin
// test-run:
// test-backends: mlock
// test-stderr: 1 ^ompmem: cannot pin .*(3 MiB|3\.0 MiB|3072 KiB|3145728)
// test-stderr: 1 locked
// test-stderr: 1 (2 MiB|2\.0 MiB|2048 KiB|2097152)
// test-stderr: 1 ulimit -l
// test-run:
// test-backends: *-sim
// test-stderr: 1 ^ompmem: cannot pin .*(3 MiB|3\.0 MiB|3072 KiB|3145728)
// test-stderr: 1 locked
// test-stderr: 0 ulimit
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static const size_t limit = 2 * MIB, too_much = 3 * MIB;

int main(void) {
  limit_pinned_memory(limit);
  const omp_allocator_handle_t strict = ALLOCATOR(PINNED, OR_NULL);
  void* held = filled(omp_alloc(100000, strict), 100000, 1);

#pragma omp parallel num_threads(4)
  CHECK(!grants(strict, too_much));
  const size_t address_space = status_bytes("VmSize:");
  for (int i = 0; i < 200; i++) CHECK(!grants(strict, too_much));
  CHECK_LE(status_bytes("VmSize:"), address_space + 16 * MIB);

  CHECK(!grants(ompx_pinned_mem_alloc, too_much));
  CHECK(!grants((omp_allocator_handle_t)9, too_much));
  CHECK(omp_realloc((void*)address_of(held), too_much, strict, strict) == NULL);
  CHECK(is_ordinary(omp_alloc(too_much, ALLOCATOR(PINNED)), too_much));
  CHECK(
      is_ordinary(omp_alloc(too_much, ALLOCATOR(PINNED, OR_FROM(omp_const_mem_alloc))), too_much));

  const omp_allocator_handle_t counted = ALLOCATOR(PINNED, POOL_SIZE(too_much), OR_NULL);
  CHECK(!grants(counted, too_much));
  CHECK(is_pinned(omp_alloc(MIB, counted), MIB));
  CHECK(is_pinned(held, 100000) && holds(held, 100000, 1));
  return 0;
}
