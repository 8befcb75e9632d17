// Threads race for the first block, and their blocks are freed after they have ended.
// test-flags: -foffload-memory=unified
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/modes.h"
#include "testsuite/support/process.h"

enum { THREADS = 4, SIZE = 1000 };

static pthread_barrier_t all_started;

static void* allocate(void* number) {
  pthread_barrier_wait(&all_started);
  for (int i = 0; i < 1000; i++) free(filled(malloc(SIZE), SIZE, -1));
  return filled(malloc(SIZE), SIZE, (int)address_of(number));
}

int main(void) {
  CHECK_EQ(pthread_barrier_init(&all_started, NULL, THREADS), 0);
  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; i++) threads[i] = start_thread(allocate, (void*)i);
  void* blocks[THREADS];
  for (int i = 0; i < THREADS; i++) blocks[i] = join_thread(threads[i]);
  for (int i = 0; i < THREADS; i++) {
    CHECK(is_unified(blocks[i], SIZE) && holds(blocks[i], SIZE, i));
    free(blocks[i]);
  }
  return 0;
}
