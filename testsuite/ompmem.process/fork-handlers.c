// Another library's fork handlers may allocate, even those that run between ompmem's own.
// test-links: preloaded
// test-prepare: module handlers.so fork-handlers.c
// test-run: "LD_PRELOAD=$TEST_LIBDIR/libompmem.so $PWD/handlers.so"
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

static void* last_block(void) {
  return *(void**)find_symbol(RTLD_DEFAULT, "block_from_last_handler");
}

static void check_in_child(void) { CHECK(is_locked(last_block(), 64)); }

int main(void) {
  alarm(20);
  CHECK(grants(ompx_pinned_mem_alloc, 64));
  for (int round = 0; round < 3; round++) {
    run_in_child(check_in_child);
    CHECK(is_pinned(last_block(), 64));
  }
  return 0;
}
