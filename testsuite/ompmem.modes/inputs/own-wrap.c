// A program's own counter of calls, for --wrap=malloc.
#include "testsuite/support/check.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
void* __real_malloc(size_t size);

static int calls;

void* __wrap_malloc(size_t size) {
  ++calls;
  return __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier)

__attribute__((destructor)) static void check_calls(void) { CHECK(calls > 0); }
