// A GPU that runs out of memory takes back what its own pools keep, and leaves other GPUs' alone.
// test-links: without-libgomp
// test-backends: *-sim
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/ompmem.pools/support/scratch.h"

// Returns where the kept memory is.
static void* keep_a_chunk(ompmem_pool pool) {
  void* block = take(pool, 2 * MIB);
  CHECK_OK(ompmem_pool_free(pool, block));
  return block;
}

static void run_short_on(int device, int other) {
  ompmem_provider provider = NULL;
  CHECK_OK(ompmem_get_provider(OMPMEM_KIND_DEVICE, device, &provider));
  ompmem_pool neighbour = new_pool(provider, NULL);
  void *near = keep_a_chunk(neighbour), *far = keep_a_chunk(scratch_of(other)), *block = NULL;
  CHECK(is_on_device(device, near, 2 * MIB) && is_on_device(other, far, 2 * MIB));

  CHECK_NO_MEMORY(ompmem_pool_alloc(scratch_of(device), 128 * MIB, &block));
  CHECK_EQ(stats_of(neighbour).reserved_bytes, 0);
  CHECK(is_on_device(other, far, 2 * MIB));
  CHECK_OK(ompmem_pool_destroy(neighbour));
}

int main(void) {
  sim()->set_capacity(SIM_DEVICE, 64 * MIB);
  run_short_on(0, 1);
  run_short_on(1, 0);
  return 0;
}
