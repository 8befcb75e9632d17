// The library may be opened after threads have started, and closed while they hold its caches.
// test-links: unlinked
// test-run: $TEST_LIBDIR/libompmem.so
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

static void* library;
static pthread_barrier_t step;

static void* allocate(void) {
  void* block = FUNCTION_IN(library, omp_alloc)(100, ompx_pinned_mem_alloc);
  CHECK(is_pinned(block, 100));
  return filled(block, 100, 1);
}

static void release(void* block) { FUNCTION_IN(library, omp_free)(block, omp_null_allocator); }

static void* allocate_between_open_and_close(void* unused) {
  pthread_barrier_wait(&step);
  release(allocate());
  pthread_barrier_wait(&step);
  pthread_barrier_wait(&step);
  return unused;
}

static void do_nothing(void) {}

int main(int argc, char** argv) {
  CHECK_EQ(pthread_barrier_init(&step, NULL, 2), 0);
  for (int round = 0; round < 20; round++) {
    const pthread_t thread = start_thread(allocate_between_open_and_close, NULL);
    library = open_library(argument(argc, argv, 1), RTLD_NOW);
    pthread_barrier_wait(&step);
    release(allocate());
    pthread_barrier_wait(&step);
    CHECK_EQ(dlclose(library), 0);
    pthread_barrier_wait(&step);
    join_thread(thread);
  }
  // Fork and exit handlers must not point into unmapped code.
  run_in_child(do_nothing);
  return 0;
}
