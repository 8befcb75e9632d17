// Idle memory goes back while the program does nothing, and the thread that sees to it then ends.
// test-backends: cuda-sim
// test-links: linked
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"
#include "testsuite/support/usm.h"

enum { BLOCKS = 3000 };

// It comes out of every thread's stack.
__thread char private_array[2 * MIB];

static size_t threads(void) { return status_bytes("Threads:") / KIB; }

static void check_nothing_has_expired(void) { CHECK_LE(20 * MIB, pinned_bytes()); }

static void do_nothing(void) { _exit(0); }

int main(void) {
  CHECK(grants(ompx_pinned_mem_alloc, MIB));
  CHECK_EQ(threads(), 1);
  // In this order a cached block is left in most chunks.
  static void* blocks[BLOCKS];
  for (size_t i = 0; i < BLOCKS; i++)
    CHECK((blocks[i] = omp_alloc(8 * KIB, ompx_pinned_mem_alloc)));
  for (size_t i = 0; i < BLOCKS; i++) omp_free(blocks[i * 1009 % BLOCKS], ompx_pinned_mem_alloc);
  CHECK(grants(ompx_unified_shared_mem_alloc, 20 * MIB));
  CHECK_LE(20 * MIB, pinned_bytes());
  run_in_child(do_nothing);
  for (int seconds = 0; pinned_bytes() > 4 * MIB || usm_bytes() > 4 * MIB || threads() > 1;
       seconds++) {
    CHECK_LE(seconds, 90);
    sleep(1);
  }
  // The thread does not outlast the program's own.
  CHECK(grants(ompx_pinned_mem_alloc, 20 * MIB) && threads() == 2);
  atexit(check_nothing_has_expired);
  pthread_exit(NULL);
}
