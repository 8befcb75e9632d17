// All memory is locked, from before the program's earliest constructor.
// test-flags: -foffload-memory=pinned
// test-links: linked
#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/support/process.h"

namespace {

bool locked_in_first_constructor;
const bool locked_in_initializer = locks_new_mappings();
char static_data[MIB];

[[gnu::constructor(101)]] void first_constructor() {
  locked_in_first_constructor = locks_new_mappings();
}

void* check_stack_and_heap(void*) {
  char on_stack[100] = {};
  CHECK(is_locked(on_stack, sizeof on_stack));
  char* on_heap = new char[100]();
  CHECK(is_locked(on_heap, 100));
  delete[] on_heap;
  return nullptr;
}

}  // namespace

int main() {
  require_no_lock_limit();
  CHECK(locked_in_first_constructor);
  CHECK(locked_in_initializer);
  CHECK(is_locked(static_data, sizeof static_data));
  CHECK(is_locked(stdout, 1));
  check_stack_and_heap(nullptr);
  run_in_thread(check_stack_and_heap, nullptr);
  return 0;
}
