// Where the kernel has ended the mode, in a child or by munlockall, the backend locks pages again.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-run: fork
// test-run: munlockall
// test-backends: mlock
#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/ompmem.modes/support/modes.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/process.h"

static void check_mode_has_ended(void) {
  CHECK(!locks_new_mappings());
  CHECK(is_locked(omp_alloc(2 * MIB, ompx_pinned_mem_alloc), 2 * MIB));
  CHECK(is_locked(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  void* own = malloc(MIB);
  CHECK(!is_locked(filled(own, MIB, 1), 1));
  free(own);
}

int main(int argc, char** argv) {
  require_no_lock_limit();
  CHECK(locks_new_mappings());
  if (equals(argument(argc, argv, 1), "munlockall")) {
    CHECK_EQ(munlockall(), 0);
    check_mode_has_ended();
    return 0;
  }
  CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100));
  CHECK(grants(ompx_pinned_mem_alloc, 2 * MIB));
  void* own = filled(malloc(MIB), MIB, 1);
  CHECK(is_drivers_if_large(own, MIB));
  run_in_child(check_mode_has_ended);
  CHECK(locks_new_mappings() && holds(own, MIB, 1));
  free(own);
  return 0;
}
