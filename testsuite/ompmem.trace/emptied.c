// Emptying a live trace stops the trace, not the program, whose own SIGBUS still reaches it.
// test-links: linked
// test-backends: mlock
// test-stderr: 1 ^ompmem: the trace stops, since its file was emptied
// test-run: OMPMEM_TRACE=$PWD/plain.trace plain
// test-run: OMPMEM_TRACE=$PWD/exit.trace exit
// test-run: OMPMEM_TRACE=$PWD/blocked.trace blocked
// test-run: OMPMEM_TRACE=$PWD/handler.trace handler
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

static sigjmp_buf after_fault;
static volatile char* own_page;

static void* pairs(void* unused) {
  for (int i = 0; i < 5000; i++) CHECK(grants(omp_default_mem_alloc, 40));
  return unused;
}

static void on_fault(int number, siginfo_t* info, void* context) {
  (void)number, (void)context;
  CHECK(own_page != NULL && info->si_addr == own_page);
  siglongjmp(after_fault, 1);
}

static void fault_in_own_mapping(void) {
  own_page = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
  CHECK(own_page != MAP_FAILED);
  if (sigsetjmp(after_fault, true) != 0) return;
  *own_page = 1;
  FAIL("there was no fault");
}

int main(int argc, char** argv) {
  const char* way = argument(argc, argv, 1);
  pairs(NULL);
  if (equals(way, "handler"))
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  CHECK_EQ(truncate(setting("OMPMEM_TRACE"), 0), 0);
  if (equals(way, "exit")) return 0;
  sigset_t all;
  sigfillset(&all);
  if (equals(way, "blocked")) pthread_sigmask(SIG_BLOCK, &all, NULL);
  run_in_thread(pairs, NULL);
  if (equals(way, "handler")) fault_in_own_mapping();
  struct stat file;
  CHECK(stat(setting("OMPMEM_TRACE"), &file) == 0 && file.st_size == 0);
  return 0;
}
