// Threads that keep every lock and slow path of the runtime busy.
#ifndef OMPMEM_TESTSUITE_SUPPORT_CHURN_H
#define OMPMEM_TESTSUITE_SUPPORT_CHURN_H

#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

#include <sched.h>

enum { CHURNING_THREADS = 2 };

static int churn_rounds;

// Results go unchecked, since a request may be refused once the process has begun to exit.
static inline void* churn_forever(void* unused) {
  for (unsigned round = 0;; round++) {
    const omp_allocator_handle_t allocator = ALLOCATOR(PINNED_IF(round % 2), POOL_SIZE(4 * MIB));
    void* blocks[100];
    for (size_t i = 0; i < COUNT(blocks); i++) {
      blocks[i] = omp_alloc(i == 0 ? 1100000 : 16 + i * i, allocator);
    }
    for (size_t i = 0; i < COUNT(blocks); i++) omp_free(blocks[i], allocator);
    omp_destroy_allocator(allocator);
    __atomic_add_fetch(&churn_rounds, 1, __ATOMIC_RELAXED);
  }
  return unused;
}

static inline void await_more_churn(void) {
  const int enough = __atomic_load_n(&churn_rounds, __ATOMIC_RELAXED) + 2 * CHURNING_THREADS;
  while (__atomic_load_n(&churn_rounds, __ATOMIC_RELAXED) < enough) sched_yield();
}

static inline void start_churn(void) {
  for (int i = 0; i < CHURNING_THREADS; i++) start_thread(churn_forever, NULL);
  await_more_churn();
}

#endif
