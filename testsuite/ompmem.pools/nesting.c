// Created and custom pools in each other's blocks. The innermost block counts, even where it is
// exactly as large as the one around it.
// test-links: without-libgomp
// test-backends: mlock
// test-run: ccc
// test-run: uuu
// test-run: cucu
// test-run: ucuc
// test-run: uucu
// test-run: OMPMEM_CHECK=1 cucu
// test-run: OMPMEM_CHECK=1 ucuc
#include "testsuite/ompmem.pools/support/calls.h"

#include <omp.h>

// The state is the pool to take from, or null for malloc.
static ompmem_status take_from(void* outer, size_t size, size_t alignment, void** memory) {
  if (outer != NULL) return ompmem_pool_aligned_alloc(outer, alignment, size, memory);
  CHECK_EQ(posix_memalign(memory, alignment, size), 0);
  return OMPMEM_SUCCESS;
}

static ompmem_status give_to(void* outer, void* memory, size_t size) {
  (void)size;
  if (outer != NULL) return ompmem_pool_free(outer, memory);
  free(memory);
  return OMPMEM_SUCCESS;
}

// With a limit, a large block gets a chunk of just its size.
static ompmem_pool created_pool_in(ompmem_pool outer) {
  const ompmem_provider_ops ops = {
      .version = OMPMEM_OPS_VERSION, .alloc = take_from, .free = give_to};
  ompmem_provider provider = NULL;
  CHECK_OK(ompmem_provider_create(&ops, outer, OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &provider));
  ompmem_pool pool = new_pool(provider, CONFIG(.limit = 16 * MIB));
  CHECK_OK(ompmem_provider_destroy(provider));
  return pool;
}

static ompmem_pool users_pool_in(ompmem_pool outer) {
  const ompmem_pool_ops ops = {.version = OMPMEM_OPS_VERSION, .alloc = take_from, .free = give_to};
  ompmem_pool pool = NULL;
  CHECK_OK(ompmem_pool_create_custom(provider_of(OMPMEM_KIND_PAGEABLE), NULL, &ops, outer, &pool));
  return pool;
}

static void check_owner(ompmem_pool pool, char* block, size_t size) {
  CHECK(info_of(block).pool == pool && info_of(block + size - 1).pool == pool);
  CHECK_EQ(stats_of(pool).live_bytes, usable_size(pool, block));
}

static void serve_without_a_handle(ompmem_pool pool, size_t size) {
  char* block = take(pool, size);
  check_owner(pool, block, size);
  CHECK_OK(ompmem_free(block));
  CHECK_EQ(stats_of(pool).live_bytes, 0);

  block = omp_realloc(take(pool, size), 2 * size, omp_null_allocator, omp_null_allocator);
  check_owner(pool, block, 2 * size);
  omp_free(block, omp_null_allocator);
  CHECK_EQ(stats_of(pool).live_bytes, 0);
  CHECK_OK(ompmem_pool_trim(pool));
}

// One letter for each pool, from the outside in: `c` for a created one, `u` for a user's.
static void nest(const char* sorts, ompmem_pool outer) {
  ompmem_pool pool = *sorts == 'c' ? created_pool_in(outer) : users_pool_in(outer);
  for (size_t size = 64; size <= 2 * MIB; size *= 2) serve_without_a_handle(pool, size);
  if (sorts[1] != '\0') nest(sorts + 1, pool);
  CHECK_EQ(stats_of(pool).live_bytes, 0);
  CHECK_OK(ompmem_pool_destroy(pool));
}

int main(int argc, char** argv) {
  nest(argument(argc, argv, 1), NULL);
  return 0;
}
