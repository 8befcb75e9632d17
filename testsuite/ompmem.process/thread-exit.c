// A thread's cache comes back when it ends, its blocks live on, and its destructors may allocate.
// test-backends: mlock *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

#include <limits.h>

static pthread_key_t key;

// Setting the key again earns every round of destructors, the last after the runtime's own.
static void allocate_in_every_round(void* block) {
  static __thread int rounds;
  omp_free(block, ompx_pinned_mem_alloc);
  CHECK(grants(ompx_pinned_mem_alloc, 3000));
  if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    CHECK_EQ(pthread_setspecific(key, omp_alloc(500, ompx_pinned_mem_alloc)), 0);
  }
}

static void* short_lived_thread(void* from_earlier_thread) {
  // A free is this thread's first call.
  CHECK(holds(from_earlier_thread, 200, 7));
  omp_free(from_earlier_thread, omp_null_allocator);
  for (size_t size = 16; size <= 64 * KIB; size *= 2) CHECK(grants(ompx_pinned_mem_alloc, size));
  CHECK_EQ(pthread_setspecific(key, omp_alloc(500, ompx_pinned_mem_alloc)), 0);
  return filled(omp_alloc(200, ompx_pinned_mem_alloc), 200, 7);
}

int main(void) {
  void* block = filled(omp_alloc(200, ompx_pinned_mem_alloc), 200, 7);
  CHECK_EQ(pthread_key_create(&key, allocate_in_every_round), 0);
  for (int i = 0; i < 10; i++) block = run_in_thread(short_lived_thread, block);
  const size_t pinned = pinned_bytes(), resident = status_bytes("VmRSS:");
  for (int i = 0; i < 1000; i++) block = run_in_thread(short_lived_thread, block);
  CHECK_LE(pinned_bytes(), pinned + 2 * MIB);
  CHECK_LE(status_bytes("VmRSS:"), resident + 4 * MIB);

  omp_free(block, ompx_pinned_mem_alloc);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(pinned_bytes(), 0);
  return 0;
}
