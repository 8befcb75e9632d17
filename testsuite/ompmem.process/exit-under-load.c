// Threads may go on allocating while the process exits.
// test-stderr: 0-5 ^ompmem: cannot pin
#include "testsuite/support/churn.h"

static void exit_beside_threads(void) {
  // Registered first, this runs after any handler that the runtime adds on first use.
  CHECK_EQ(atexit(await_more_churn), 0);
  start_churn();
}

int main(void) {
  for (int i = 0; i < 5; i++) run_in_child(exit_beside_threads);
  return 0;
}
