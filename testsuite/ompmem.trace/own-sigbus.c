// Threads that fault at the same time all reach the program's own handler.
// test-links: linked
// test-backends: mlock
// test-run: OMPMEM_TRACE=$PWD/own-sigbus.trace
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

static __thread sigjmp_buf resume;

static void on_fault(int number) { siglongjmp(resume, number); }

static void* fault_often(void* beyond_file) {
  for (volatile int round = 0; round < 50000; round++) {
    CHECK(grants(omp_default_mem_alloc, 8));
    if (sigsetjmp(resume, 1) == 0) exit(EXIT_CHECK_FAILED + *(volatile char*)beyond_file);
  }
  return NULL;
}

int main(void) {
  CHECK_EQ(sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_fault}, NULL), 0);
  void* beyond_file = mmap(NULL, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
  const pthread_t other = start_thread(fault_often, beyond_file);
  fault_often(beyond_file);
  join_thread(other);
  return 0;
}
