// When a signal handler exits from within a driver's call, nothing calls that driver again.
// test-links: linked
// test-backends: cuda-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

#include <ompmem.h>
#include <signal.h>

static ompmem_pool pool;
static void* pinned;
static pthread_t main_thread;
static uint64_t calls_at_signal;

static void free_all(void) {
  omp_free(pinned, omp_null_allocator);
  CHECK_EQ(ompmem_pool_trim(pool), OMPMEM_ERROR_UNSUPPORTED);
}

// The simulator's own destructors would wait for the blocked call.
static void count_calls(void) {
  CHECK_EQ(sim()->call_count(NULL), calls_at_signal);
  _exit(0);
}

static void on_signal(int number) {
  (void)number;
  calls_at_signal = sim()->call_count(NULL);
  exit(EXIT_CHECK_FAILED);
}

static void* interrupt(void* unused) {
  CHECK(sim()->wait_until_blocked("cuMemHostAlloc", 60000));
  pthread_kill(main_thread, SIGUSR1);
  return unused;
}

int main(void) {
  void* block;
  alarm(60);
  pinned = filled(omp_alloc(MIB, ompx_pinned_mem_alloc), 1, 1);
  atexit(count_calls);
  CHECK_EQ(ompmem_get_pool(OMPMEM_KIND_DEVICE, 0, &pool), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_alloc(pool, MIB, &block), OMPMEM_SUCCESS);
  atexit(free_all);
  CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL), 0);
  main_thread = pthread_self();
  sim()->block_call("cuMemHostAlloc");
  start_thread(interrupt, NULL);
  filled(omp_alloc(64 * MIB, ompx_pinned_mem_alloc), 1, 1);
  FAIL("the call was not interrupted");
}
