// A free that is still in the driver when its allocator is destroyed refunds no later allocator.
// test-links: without-libgomp
// test-backends: *-sim
// test-run: OMPMEM_KEEP=0
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"
#include "testsuite/support/process.h"

static void* free_block(void* block) {
  omp_free(block, omp_null_allocator);
  return NULL;
}

int main(void) {
  const size_t size = 4 * MIB;
  // Destroying the last pinned allocator would call the driver too.
  CHECK(omp_alloc(64, ALLOCATOR(PINNED, OR_NULL)) != NULL);
  const omp_allocator_handle_t earlier = ALLOCATOR(PINNED, POOL_SIZE(size), OR_NULL);
  void* block = filled(omp_alloc(size, earlier), size, 1);

  const char* call = call_to("unpin");
  sim()->block_call(call);
  const pthread_t freeing = start_thread(free_block, block);
  CHECK(sim()->wait_until_blocked(call, MILLISECONDS_UNTIL_HUNG));
  omp_destroy_allocator(earlier);
  const omp_allocator_handle_t later = ALLOCATOR(POOL_SIZE(size + 100), OR_NULL);
  void* held = filled(omp_alloc(size, later), size, 2);
  sim()->release_call(call);
  join_thread(freeing);

  CHECK(has_left(later, 100));
  omp_free(held, later);
  CHECK(has_left(later, size + 100));
  return 0;
}
