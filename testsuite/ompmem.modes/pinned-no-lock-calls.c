// While the mode holds, the backend neither locks nor unlocks pages.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-backends: mlock
#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/support/allocators.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>

static volatile sig_atomic_t lock_calls;

static void count_call(int number) { lock_calls += number == SIGSYS; }

// A filter, because the backend makes system calls without the C library's wrappers.
static void trap_lock_calls(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mlock, 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mlock2, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_munlock, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_munlockall, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
  };
  const struct sock_fprog filter = {COUNT(steps), steps};
  CHECK(signal(SIGSYS, count_call) != SIG_ERR);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
    unsupported("the kernel has no system call filters");
  }
}

int main(void) {
  require_no_lock_limit();
  trap_lock_calls();
  for (size_t i = 0; i < COUNT(assorted_sizes); i++) {
    const size_t size = assorted_sizes[i];
    void* block = omp_calloc(size, 1, ompx_pinned_mem_alloc);
    CHECK(is_locked(block, size));
    block = omp_realloc(block, 4 * size, omp_null_allocator, omp_null_allocator);
    CHECK(is_locked(block, 4 * size));
    omp_free(block, ompx_pinned_mem_alloc);
  }
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  CHECK_EQ(lock_calls, 0);
  CHECK(locks_new_mappings());

  munlock(NULL, 0);
  CHECK_EQ(lock_calls, 1);
  return 0;
}
