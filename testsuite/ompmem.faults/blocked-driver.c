// While a thread waits in the driver for USM or pinned memory, even to relieve a shortage, others
// use what is cached of every kind, and fork.
// test-links: without-libgomp
// test-backends: *-sim
// test-run: share
// test-run: unshare
// test-backends: cuda-sim
// test-run: unpin
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"
#include "testsuite/support/process.h"

static omp_allocator_handle_t strict[2];

// The idle chunk is too small, and must go before the driver has room.
static void* outgrow_an_idle_chunk(void* allocator) {
  CHECK(grants(*(omp_allocator_handle_t*)allocator, 20 * MIB));
  return NULL;
}

static void* use_cached_memory(void* unused) {
  for (int round = 0; round < 1000; round++)
    for (size_t i = 0; i < COUNT(strict); i++) CHECK(grants(strict[i], 64));
  CHECK(grants(omp_default_mem_alloc, 8 * MIB));
  return unused;
}

static void child(void) { use_cached_memory(NULL); }

int main(int argc, char** argv) {
  const char* purpose = argument(argc, argv, 1);
  const bool shares = strstr(purpose, "share") != NULL;
  strict[0] = ALLOCATOR(PINNED, POOL_SIZE(32 * MIB), OR_NULL);
  strict[1] = USM_ALLOCATOR(OR_NULL);
  for (size_t i = 0; i < COUNT(strict); i++) CHECK(omp_alloc(64, strict[i]) != NULL);
  CHECK(grants(strict[shares], 16 * MIB));
  sim()->set_capacity(shares ? usm_kind() : SIM_PINNED, 28 * MIB);

  const char* call = call_to(purpose);
  sim()->block_call(call);
  const pthread_t waiting = start_thread(outgrow_an_idle_chunk, &strict[shares]);
  CHECK(sim()->wait_until_blocked(call, MILLISECONDS_UNTIL_HUNG));
  use_cached_memory(NULL);
  run_in_thread(use_cached_memory, NULL);
  run_in_child(child);
  sim()->release_call(call);
  join_thread(waiting);
  return 0;
}
