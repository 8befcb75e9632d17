// More pools and pool_size allocators than a thread's cache starts with room for, while other
// threads use theirs. No block is handed out twice or lost, and every limit stays exact.
// test-backends: mlock
// test-links: linked
#include "testsuite/support/allocators.h"

#include <ompmem.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

enum { POOLS = 1100, THREADS = 3, HELD = 64, ALLOCATORS = 150, BLOCK = 1000, BLOCKS = 100 };

static ompmem_pool pools[POOLS];
static omp_allocator_handle_t allocators[ALLOCATORS];
static atomic_int pool_count;
static pthread_barrier_t barrier;

static void use_pools(unsigned seed, int least_steps) {
  uintptr_t* held[HELD] = {0};
  for (int step = 0; step < least_steps || pool_count < POOLS; step++) {
    uintptr_t** place = &held[rand_r(&seed) % HELD];
    if (*place) CHECK_EQ(**place, (uintptr_t)place);
    CHECK_EQ(ompmem_free(*place), OMPMEM_SUCCESS);
    ompmem_pool pool = pools[rand_r(&seed) % pool_count];
    CHECK_EQ(ompmem_pool_alloc(pool, 64, (void**)place), OMPMEM_SUCCESS);
    ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
    CHECK(ompmem_query(*place, &info) == OMPMEM_SUCCESS && info.pool == pool);
    **place = (uintptr_t)place;
  }
  for (int i = 0; i < HELD; i++) CHECK_EQ(ompmem_free(held[i]), OMPMEM_SUCCESS);
}

static void use_allocators(void) {
  for (int i = 0; i < 200 * ALLOCATORS; i++) {
    void* volatile block = omp_alloc(BLOCK, allocators[i % ALLOCATORS]);
    CHECK(block != NULL);
    omp_free(block, i % 7 == 0 ? omp_null_allocator : allocators[i % ALLOCATORS]);
  }
}

static void check_limits(void) {
  for (int i = 0; i < ALLOCATORS; i++) {
    void* blocks[BLOCKS + 1];
    int count = 0;
    while (count <= BLOCKS && (blocks[count] = omp_alloc(BLOCK, allocators[i]))) count++;
    CHECK_EQ(count, BLOCKS);
    while (count > 0) omp_free(blocks[--count], allocators[i]);
  }
}

// The first thread sleeps while the pools are made, and exits without another request.
static void* work(void* number) {
  use_allocators();
  pthread_barrier_wait(&barrier);
  if (number) use_pools((unsigned)(uintptr_t)number, 5000);
  if (number) use_allocators();
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  return NULL;
}

static void add_pool(void) {
  ompmem_provider provider;
  void* block;
  CHECK_EQ(ompmem_get_provider(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &provider), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_create(provider, NULL, &pools[pool_count]), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_alloc(pools[pool_count], 64, &block), OMPMEM_SUCCESS);
  CHECK_EQ(ompmem_pool_free(pools[pool_count], block), OMPMEM_SUCCESS);
  pool_count++;
}

static void destroy_pools(void) {
  while (pool_count > 0) {
    ompmem_pool pool = pools[--pool_count];
    ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
    CHECK_EQ(ompmem_pool_get_stats(pool, &stats), OMPMEM_SUCCESS);
    CHECK_EQ(stats.live_bytes, 0);
    CHECK_EQ(ompmem_pool_destroy(pool), OMPMEM_SUCCESS);
    void* block;
    CHECK_EQ(ompmem_pool_alloc(pool, 64, &block), OMPMEM_ERROR_INVALID_HANDLE);
  }
}

int main(void) {
  omp_alloctrait_t traits[] = {{omp_atk_pool_size, (omp_uintptr_t)BLOCKS * BLOCK},
                               {omp_atk_fallback, omp_atv_null_fb}};
  for (int i = 0; i < ALLOCATORS; i++)
    allocators[i] = omp_init_allocator(omp_default_mem_space, 2, traits);
  add_pool();
  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS + 1);
  for (uintptr_t i = 0; i < THREADS; i++)
    CHECK_EQ(pthread_create(&threads[i], NULL, work, (void*)i), 0);
  pthread_barrier_wait(&barrier);
  while (pool_count < POOLS) add_pool();
  pthread_barrier_wait(&barrier);
  check_limits();
  destroy_pools();
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);

  // A child reuses the records of the destroyed pools.
  const pid_t child = fork();
  if (child == 0) {
    while (pool_count < POOLS) add_pool();
    use_pools(0, 5000);
    check_limits();
    destroy_pools();
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}
