// The driver's memory works in a program that calls mlockall itself, before or after the driver
// has started, and in that program's child.
// test-links: without-libgomp
// test-backends: *-sim *-gpu
// test-run: before
// test-run: after
#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/ompmem.pointers/pointers.h"
#include "testsuite/support/process.h"

// A real driver reserves more addresses than any finite limit allows; a simulated one fits in the
// usual limit once it is loaded.
static void lock_future_mappings(void) {
  if (on_real_gpu()) {
    require_no_lock_limit();
  } else if (!may_lock_everything()) {
    CHECK(sim() != NULL);
    if (!can_lock(7 * MIB)) unsupported("the memlock limit is too low");
  }
  CHECK_EQ(mlockall(MCL_FUTURE | MCL_ONFAULT), 0);
}

static void use_the_driver(void) {
  char* pinned = filled(allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, PAGE), PAGE, 'p');
  char* shared = filled(allocate(OMPMEM_KIND_USM, 0, PAGE), PAGE, 's');
  CHECK(is_pinned(pinned, PAGE) && is_usm(shared, PAGE));
  SUCCEEDS(ompmem_copy(shared, pinned, PAGE));
  CHECK(holds(shared, PAGE, 'p'));

  char* own = filled(map_pages(1), PAGE, 'o');
  SUCCEEDS(ompmem_pin(own, PAGE, NULL));
  CHECK(is_pinned(own, PAGE));
  SUCCEEDS(ompmem_unpin(own, PAGE));
  CHECK(is_locked(own, PAGE) && holds(own, PAGE, 'o'));
}

// It inherits neither the locks nor the driver.
static void child(void) {
  CHECK(!locks_new_mappings());
  CHECK(is_locked(allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, PAGE), PAGE));
}

int main(int argc, char** argv) {
  if (equals(argument(argc, argv, 1), "after"))
    SUCCEEDS(ompmem_free(allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, PAGE)));
  lock_future_mappings();
  use_the_driver();
  run_in_child(child);
  use_the_driver();
  CHECK(locks_new_mappings());
  return 0;
}
