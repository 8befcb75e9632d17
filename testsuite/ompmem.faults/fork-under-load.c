// A child gets sound memory of every kind while its parent's threads are in the driver and in the
// pool, and the parent loses nothing by it.
// test-links: without-libgomp
// test-run:
// test-run: OMPMEM_CHECK=1
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"
#include "testsuite/support/usm.h"

#include <sched.h>

static const omp_allocator_handle_t allocators[] = {omp_default_mem_alloc, ompx_pinned_mem_alloc,
                                                    ompx_unified_shared_mem_alloc};
static const size_t sizes[] = {48, 3000, 100000};
static void* inherited[COUNT(allocators)];
static int rounds;
static bool stopping;

static void use_every_kind(int byte) {
  void* blocks[COUNT(allocators) * COUNT(sizes)];
  for (size_t i = 0; i < COUNT(blocks); i++) {
    const size_t size = sizes[i % COUNT(sizes)];
    blocks[i] = omp_calloc(size, 1, allocators[i / COUNT(sizes)]);
    CHECK(holds(blocks[i], size, 0));
    filled(blocks[i], size, byte);
  }
  for (size_t i = 0; i < COUNT(blocks); i++) {
    CHECK(holds(blocks[i], sizes[i % COUNT(sizes)], byte));
    omp_free(blocks[i], omp_null_allocator);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
}

static void* churn(void* byte) {
  while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
    use_every_kind(*(const char*)byte);
    __atomic_add_fetch(&rounds, 1, __ATOMIC_RELAXED);
  }
  return NULL;
}

static void child(void) {
  const uint64_t driver_calls = on_simulator() ? sim()->call_count(NULL) : 0;
  for (size_t i = 0; i < COUNT(inherited); i++) omp_free(inherited[i], allocators[i]);
  use_every_kind('c');
  CHECK_EQ(locked_bytes(), 0);
  if (on_simulator()) CHECK_EQ(sim()->call_count(NULL), driver_calls);
}

int main(void) {
  for (size_t i = 0; i < COUNT(inherited); i++)
    inherited[i] = filled(omp_alloc(100, allocators[i]), 100, 'p');
  const pthread_t threads[] = {start_thread(churn, "a"), start_thread(churn, "b")};
  for (int i = 0; i < 20; i++) {
    while (__atomic_load_n(&rounds, __ATOMIC_RELAXED) <= i) sched_yield();
    run_in_child(child);
  }
  __atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
  for (size_t i = 0; i < COUNT(threads); i++) join_thread(threads[i]);

  for (size_t i = 0; i < COUNT(inherited); i++) {
    CHECK(holds(inherited[i], 100, 'p'));
    omp_free(inherited[i], allocators[i]);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK(pinned_total_is(0));
  if (on_simulator()) CHECK_EQ(usm_bytes(), 0);
  return 0;
}
