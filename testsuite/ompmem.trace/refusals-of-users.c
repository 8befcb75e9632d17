// When a user's provider or pool refuses, blocks stay as they are and the trace stays exact.
// test-links: linked
// test-backends: mlock
// test-stderr: 1 ^ompmem: cannot free .*OMPMEM_ERROR_DRIVER
// test-run: OMPMEM_TRACE=$PWD/refusals.trace
// test-run: OMPMEM_TRACE=$PWD/refusals.trace OMPMEM_CHECK=1
#include "testsuite/ompmem.pools/support/calls.h"
#include "testsuite/ompmem.trace/reader.h"

#include <link.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

static bool refuses;

static ompmem_status give_memory(void* state, size_t size, size_t alignment, void** memory) {
  (void)state;
  if (refuses) return OMPMEM_ERROR_DRIVER;
  return posix_memalign(memory, alignment, size) ? OMPMEM_ERROR_OUT_OF_MEMORY : OMPMEM_SUCCESS;
}

static ompmem_status take_memory(void* state, void* memory, size_t size) {
  (void)state, (void)size;
  if (refuses) return OMPMEM_ERROR_DRIVER;
  free(memory);
  return OMPMEM_SUCCESS;
}

static ompmem_status never_clear(void* state, void* memory, size_t size) {
  (void)state, (void)memory, (void)size;
  return OMPMEM_ERROR_DRIVER;
}

static ompmem_provider moody_provider(void) {
  const ompmem_provider_ops ops = {.version = OMPMEM_OPS_VERSION,
                                   .alloc = give_memory,
                                   .free = take_memory,
                                   .zero = never_clear};
  ompmem_provider provider = NULL;
  CHECK_OK(ompmem_provider_create(&ops, NULL, OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, &provider));
  return provider;
}

static void destroy(ompmem_pool pool) {
  refuses = false;
  CHECK_OK(ompmem_pool_destroy(pool));
  const struct trace trace = own_trace();
  CHECK_EQ(trace.unknown_frees, 0);
  CHECK_EQ(trace.live[PAGEABLE_KIND], 0);
}

static void fail_to_clear(void) {
  ompmem_pool pool = new_pool(moody_provider(), NULL);
  void* block = take(pool, 100);
  CHECK_STATUS(ompmem_pool_calloc(pool, 1, 1000, &block), OMPMEM_ERROR_DRIVER);
  destroy(pool);
}

static void shrink_without_new_memory(void) {
  ompmem_pool pool = new_pool(moody_provider(), CONFIG(.fenced = 1));
  void *const first = take(pool, 8 * MIB), *block = first;
  refuses = true;
  CHECK_OK(ompmem_pool_realloc(pool, 4 * MIB, &block));
  CHECK(block == first);
  destroy(pool);
}

static void move_out_of_a_pool_that_cannot_free(void) {
  const ompmem_pool_ops ops = {
      .version = OMPMEM_OPS_VERSION, .alloc = give_memory, .free = take_memory};
  ompmem_pool pool = NULL;
  CHECK_OK(ompmem_pool_create_custom(provider_of(OMPMEM_KIND_PAGEABLE), NULL, &ops, NULL, &pool));
  void* block = filled(take(pool, 100), 100, 7);
  refuses = true;
  block = omp_realloc(block, 200, omp_default_mem_alloc, omp_null_allocator);
  CHECK(block != NULL && holds(block, 100, 7));
  omp_free(block, omp_null_allocator);
  destroy(pool);
}

static atomic_bool holds_loaders_lock;

static int allocate_under_loaders_lock(struct dl_phdr_info* object, size_t size, void* data) {
  (void)object, (void)size, (void)data;
  holds_loaders_lock = true;
  usleep(100000);  // For the other thread to start its work, and wait for this lock.
  omp_free(omp_alloc(64, omp_default_mem_alloc), omp_null_allocator);
  return 1;
}

static void* walk_objects(void* unused) {
  dl_iterate_phdr(allocate_under_loaders_lock, NULL);
  return unused;
}

static void destroy_beside_the_loader(void) {
  ompmem_pool pool = new_pool(provider_of(OMPMEM_KIND_PAGEABLE), NULL);
  for (int i = 0; i < 1000; i++) take(pool, 64);
  pthread_t walker;
  CHECK_EQ(pthread_create(&walker, NULL, walk_objects, NULL), 0);
  while (!holds_loaders_lock) usleep(100);
  CHECK_OK(ompmem_pool_destroy(pool));
  CHECK_EQ(pthread_join(walker, NULL), 0);
}

int main(void) {
  alarm(60);
  fail_to_clear();
  shrink_without_new_memory();
  move_out_of_a_pool_that_cannot_free();
  destroy_beside_the_loader();
  return 0;
}
