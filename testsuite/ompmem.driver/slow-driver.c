// While one thread waits in the driver, others allocate from what the pool already has.
// test-backends: *-sim
// test-run: pin
// test-run: unpin
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"
#include "testsuite/support/process.h"

static void* fetch_and_release_a_chunk(void* unused) {
  CHECK(grants(ompx_pinned_mem_alloc, 64 * MIB));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  return unused;
}

// A new thread has no cache, so it needs the pool's shared state.
static void* allocate_without_the_driver(void* unused) {
  CHECK(grants(ompx_pinned_mem_alloc, 64));
  CHECK(grants(omp_default_mem_alloc, 8 * MIB));
  omp_destroy_allocator(ALLOCATOR(ALIGNED(64)));
  return unused;
}

int main(int argc, char** argv) {
  const char* call = call_to(argument(argc, argv, 1));
  // Holes between live blocks, which no trim can take.
  static void* blocks[2000];
  for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = omp_alloc(64, ompx_pinned_mem_alloc);
  for (size_t i = 0; i < COUNT(blocks); i += 2) omp_free(blocks[i], ompx_pinned_mem_alloc);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);

  sim()->block_call(call);
  const pthread_t waiting = start_thread(fetch_and_release_a_chunk, NULL);
  CHECK(sim()->wait_until_blocked(call, MILLISECONDS_UNTIL_HUNG));
  run_in_thread(allocate_without_the_driver, NULL);
  sim()->release_call(call);
  join_thread(waiting);
  return 0;
}
