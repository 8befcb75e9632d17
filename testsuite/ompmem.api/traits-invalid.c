// Bad traits give the null allocator and one message, which names a bad value.
// test-backends: mlock
// test-stderr: 1 ^ompmem:
// test-run: key
// test-stderr: 1 4711
// test-run: space
// test-stderr: 1 4711
// test-run: sync_hint
// test-stderr: 1 4711
// test-run: alignment
// test-stderr: 1 4711
// test-run: access
// test-stderr: 1 4711
// test-run: fallback
// test-stderr: 1 4711
// test-run: pinned
// test-stderr: 1 4711
// test-run: partition
// test-stderr: 1 4711
// test-run: negative-count
// test-stderr: 1 -4711
// test-run: value-of-another-key
// test-run: repeated-key
// test-run: zero-alignment
// test-run: zero-pool
// test-run: no-fb_data
// test-run: null-fb_data
// test-run: bad-fb_data
// test-run: null-traits
// test-run: OMPMEM_QUIET=1 key
#include "testsuite/support/allocators.h"

enum { BAD = 4711 };

static const struct {
  const char* name;
  int count;
  omp_alloctrait_t traits[2];
} cases[] = {
    {"key", 1, {{(omp_alloctrait_key_t)BAD, 1}}},
    {"sync_hint", 1, {{omp_atk_sync_hint, BAD}}},
    {"alignment", 1, {ALIGNED(BAD)}},
    {"access", 1, {{omp_atk_access, BAD}}},
    {"fallback", 1, {{omp_atk_fallback, BAD}}},
    {"pinned", 1, {{omp_atk_pinned, BAD}}},
    {"partition", 2, {PINNED, {omp_atk_partition, BAD}}},
    {"negative-count", -BAD, {PINNED}},
    {"value-of-another-key", 1, {{omp_atk_access, omp_atv_null_fb}}},
    {"repeated-key", 2, {ALIGNED(64), ALIGNED(64)}},
    {"zero-alignment", 1, {ALIGNED(0)}},
    {"zero-pool", 1, {POOL_SIZE(0)}},
    {"no-fb_data", 1, {{omp_atk_fallback, omp_atv_allocator_fb}}},
    {"null-fb_data", 2, {OR_FROM(omp_null_allocator)}},
    {"bad-fb_data", 2, {OR_FROM(77)}},
};

static omp_allocator_handle_t attempt(const char* name) {
  if (equals(name, "space")) return omp_init_allocator((omp_memspace_handle_t)BAD, 0, NULL);
  if (equals(name, "null-traits")) return omp_init_allocator(omp_default_mem_space, 1, NULL);
  for (size_t i = 0; i < COUNT(cases); i++) {
    if (!equals(name, cases[i].name)) continue;
    return omp_init_allocator(omp_default_mem_space, cases[i].count,
                              (omp_alloctrait_t*)cases[i].traits);
  }
  FAIL("no case %s", name);
}

int main(int argc, char** argv) {
  CHECK_EQ(attempt(argument(argc, argv, 1)), omp_null_allocator);
  CHECK(aligns_to(ALLOCATOR(ALIGNED(256)), 256));
  return 0;
}
