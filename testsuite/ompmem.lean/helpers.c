// A big block is faulted in by helpers where that is safe, and none of them stays.
// test-backends: mlock
// test-stderr: 1 ^ompmem: cannot .*limit
// test-run:
// test-run: OMP_PROC_BIND=true OMP_PLACES=threads
#include "testsuite/ompmem.lean/system_calls.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>

#define BIG (40 * MIB)

static char* block;

static void check_whole(size_t size) {
  CHECK_EQ(status_bytes("Threads:"), KIB);  // One thread, read as if in KiB.
  CHECK(__libc_single_threaded);
  CHECK(is_locked(block, size) && bytes_with_flag(block, size, " lf ") == 0);
  static unsigned char resident[2 * BIG / 4096 + 1];
  const size_t lead = address_of(block) % getpagesize();
  CHECK_EQ(mincore(block - lead, lead + size, resident), 0);
  CHECK(holds(resident, size / getpagesize(), 1));
}

static void take_small(void) { CHECK(omp_alloc(16 * MIB, ompx_pinned_mem_alloc) != NULL); }

static void take_big(void) {
  block = omp_calloc(1, BIG, ompx_pinned_mem_alloc);
  check_whole(BIG);
  CHECK(holds(block, BIG, 0));
  filled(block, BIG, 7);
}

static void grow(void) {
  block = omp_realloc(block, 2 * BIG, omp_null_allocator, omp_null_allocator);
  check_whole(2 * BIG);
  CHECK(holds(block, BIG, 7));
}

static void keep_to_one_processor(void) {
  cpu_set_t one = {0};
  CPU_SET(sched_getcpu(), &one);
  CHECK_EQ(sched_setaffinity(0, sizeof one, &one), 0);
}

static void forbid_clone(void) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const struct sock_fprog filter = {COUNT(rules), rules};
  CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  CHECK_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

static void set_low_limit(void) { limit_locked_memory(MIB); }

static void be_refused(void) { CHECK(omp_alloc(BIG, ALLOCATOR(PINNED, OR_NULL)) == NULL); }

int main(void) {
  require_pinnable(3 * BIG);
  if (omp_get_num_procs() < 2 || prctl(PR_GET_SECCOMP) != 0) unsupported("no helper may start");
  CHECK_LE(1, system_calls_of(no_warm_up, take_big).clones);
  CHECK_LE(1, system_calls_of(take_big, grow).clones);
  CHECK_EQ(system_calls_of(no_warm_up, take_small).clones, 0);
  CHECK_EQ(system_calls_of(forbid_clone, take_big).clones, 0);
  CHECK_EQ(system_calls_of(set_low_limit, be_refused).clones, 0);
  if (omp_get_num_places() == 0)
    CHECK_EQ(system_calls_of(keep_to_one_processor, take_big).clones, 0);
  return 0;
}
