// Without libgomp, calls keep looking for it among the loaded objects. A child forked during such a
// look can look too.
// test-links: without-libgomp
// test-backends: mlock
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

static void look(void) { CHECK_EQ(omp_get_default_allocator(), omp_default_mem_alloc); }

static void look_in_time(void) {
  alarm(20);
  look();
}

static void* look_forever(void* unused) {
  for (;;) look();
  return unused;
}

int main(void) {
  omp_set_default_allocator(omp_default_mem_alloc);
  start_thread(look_forever, NULL);
  for (int i = 0; i < 100; i++) run_in_child(look_in_time);
  return 0;
}
