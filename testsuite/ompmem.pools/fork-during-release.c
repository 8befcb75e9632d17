// A fork completes while another thread releases the last block that awaited a stream or signal.
// test-links: without-libgomp
// test-backends: *-sim
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/support/gpu_work.h"
#include "testsuite/support/process.h"

#include <semaphore.h>
#include <signal.h>

static ompmem_pool pool;
static void* deferred;
static sem_t is_releasing, may_finish;

static ompmem_status alloc_block(void* state, size_t size, size_t alignment, void** block) {
  (void)state;
  CHECK_EQ(posix_memalign(block, alignment, size), 0);
  return OMPMEM_SUCCESS;
}

static ompmem_status free_block(void* state, void* block, size_t size) {
  (void)state, (void)size;
  if (block == deferred) {
    CHECK_EQ(sem_post(&is_releasing), 0);
    CHECK_EQ(sem_wait(&may_finish), 0);
  }
  free(block);
  return OMPMEM_SUCCESS;
}

static void* release_finished_blocks(void* unused) {
  CHECK_OK(ompmem_pool_trim(pool));
  return unused;
}

// The parent keeps the time, since a child that hangs inside fork cannot set an alarm.
static void use_the_pool_in_a_child(void) {
  enum { MILLISECONDS_UNTIL_DEADLOCKED = 10000 };
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    CHECK_OK(ompmem_pool_free(pool, filled(take(pool, 100), 100, 1)));
    CHECK_OK(ompmem_pool_trim(pool));
    exit(0);
  }
  int wait_status = -1;
  for (int waited = 0; waitpid(child, &wait_status, WNOHANG) == 0; waited++) {
    if (waited == MILLISECONDS_UNTIL_DEADLOCKED) {
      kill(child, SIGKILL);
      FAIL("the child hangs");
    }
    usleep(1000);
  }
  CHECK_EQ(wait_status, 0);
}

int main(void) {
  const ompmem_pool_ops ops = {
      .version = OMPMEM_OPS_VERSION, .alloc = alloc_block, .free = free_block};
  CHECK(sem_init(&is_releasing, 0, 0) == 0 && sem_init(&may_finish, 0, 0) == 0);
  CHECK_OK(ompmem_pool_create_custom(provider_of(OMPMEM_KIND_PAGEABLE), NULL, &ops, NULL, &pool));

  const uintptr_t queue = new_queue(0);
  void* work = take(pool_of(OMPMEM_KIND_PINNED), 100);
  sim()->submit(queue, work, 100, 1);
  deferred = take(pool, 100);
  CHECK_OK(on_hsa() ? ompmem_free_on_signal(deferred, queue)
                    : ompmem_free_on_stream(deferred, (void*)queue));
  sim()->complete(queue);

  const pthread_t releaser = start_thread(release_finished_blocks, NULL);
  CHECK_EQ(sem_wait(&is_releasing), 0);
  use_the_pool_in_a_child();
  CHECK_EQ(sem_post(&may_finish), 0);
  join_thread(releaser);
  CHECK_EQ(stats_of(pool).pending_bytes, 0);
  return 0;
}
