// Judges the probes' blocks by the mode that EXPECTED names. It is compiled without any mode.
#include "testsuite/ompmem.modes/inputs/expect.h"

#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/ompmem.modes/support/modes.h"

void expect_mode(void* block, size_t size) {
  const char* mode = setting("EXPECTED");
  const bool locks = equals(mode, "pinned") || equals(mode, "only-locked");
  CHECK_EQ(locks_new_mappings(), locks && may_lock_everything());
  if (equals(mode, "pinned")) {
    CHECK(is_pinned(block, size));
  } else if (equals(mode, "unified")) {
    CHECK(is_unified(block, size));
  } else {
    CHECK(is_hosts(block, size));
  }
}
