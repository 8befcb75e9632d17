// A signal handler may fork or exit wherever it interrupts a call. The processor steps through the
// calls, and the handler forks at every few instructions. Half of the children exit from there, by
// way of a function that frees and allocates. The others finish the call and go on.
// test-links: linked
// test-backends: mlock
// test-run: OMPMEM_CHECK=0
// test-run: OMPMEM_CHECK=1
// test-run: OMPMEM_TRACE=$PWD/trace
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

#include <link.h>
#include <signal.h>
#include <ucontext.h>

#ifdef __x86_64__

enum { TRAP_FLAG = 0x100, FORKS = 150, SECONDS_UNTIL_DEADLOCKED = 30 };

static volatile sig_atomic_t is_stepping, is_child, steps, stride, forks;
static struct { uintptr_t begin, end; } library;
static void* kept;

static void at_exit(void) {
  omp_free(kept, omp_null_allocator);
  void* block = filled(omp_alloc(200 * KIB, omp_default_mem_alloc), 100, 3);
  block = omp_realloc(block, 400 * KIB, omp_null_allocator, omp_null_allocator);
  CHECK(holds(block, 100, 3));
  omp_free(block, omp_null_allocator);
}

static void on_step(int number, siginfo_t* info, void* context) {
  (void)number, (void)info;
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  registers[REG_EFL] =
      is_stepping ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
  // No signal from outside would arrive here.
  if (sigismember(&((ucontext_t*)context)->uc_sigmask, SIGALRM)) return;
  // The C library's own functions have no such promise.
  const uintptr_t at = (uintptr_t)registers[REG_RIP];
  if (at < library.begin || at >= library.end || ++steps % stride != 0) return;
  const bool exits = ++forks % 2 == 0;
  const pid_t child = fork();
  if (child == 0) {
    alarm(SECONDS_UNTIL_DEADLOCKED);
    close(STDERR_FILENO);  // OMPMEM_CHECK lists the blocks that are live.
    if (exits) exit(0);
    is_child = true, is_stepping = false;
    return;
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK_EQ(status, 0);
}

static void work(void) {
  const omp_allocator_handle_t limited = ALLOCATOR(POOL_SIZE(MIB));
  void* blocks[] = {omp_alloc(100, limited), omp_alloc(100 * KIB, ompx_pinned_mem_alloc),
                    omp_calloc(1, 300, omp_default_mem_alloc)};
  for (size_t i = 0; i < COUNT(blocks); i++) omp_free(filled(blocks[i], 1, 1), omp_null_allocator);
  omp_destroy_allocator(limited);
}

static void step_through_work(void) {
  is_stepping = true;
  raise(SIGTRAP);
  work();
  is_stepping = false;
  if (!is_child) return;
  CHECK(is_pinned(omp_alloc(100 * KIB, ompx_pinned_mem_alloc), 100 * KIB));
  exit(0);
}

static int find_library(struct dl_phdr_info* object, size_t size, void* unused) {
  (void)size, (void)unused;
  if (!strstr(object->dlpi_name, "libompmem.so")) return 0;
  for (const Elf64_Phdr* it = object->dlpi_phdr; it < object->dlpi_phdr + object->dlpi_phnum; it++)
    if (it->p_type == PT_LOAD && (it->p_flags & PF_X)) {
      library.begin = object->dlpi_addr + it->p_vaddr;
      library.end = library.begin + it->p_memsz;
    }
  return 1;
}

int main(int argc, char** argv) {
  alarm(SECONDS_UNTIL_DEADLOCKED);
  CHECK(dl_iterate_phdr(find_library, NULL));
  CHECK_EQ(sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO},
                     NULL),
           0);
  kept = filled(omp_alloc(100 * KIB, ompx_pinned_mem_alloc), 1, 1);
  atexit(at_exit);
  // This makes ompmem look for every runtime. The other runs rely on the one it found at its start.
  if (argc > 1 && equals(argv[1], "both")) omp_set_default_allocator(omp_default_mem_alloc);
  work();
  stride = INT32_MAX;
  step_through_work();
  if (steps == 0) unsupported("this processor does not step");
  stride = steps / FORKS + 1;
  step_through_work();
  CHECK_LE(FORKS / 4, forks);
  return 0;
}

#else
int main(void) { unsupported("only x86-64 lets a program step through itself"); }
#endif
