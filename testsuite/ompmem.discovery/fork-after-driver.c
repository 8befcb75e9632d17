// A child pins with mlock if its parent had started the driver without ompmem, and through the
// driver if the parent had only loaded it.
// test-links: without-libgomp
// test-backends: *-sim
// test-stderr: 0-1 violation in cuInit: the process was forked
#include "testsuite/support/backend_choice.h"
#include "testsuite/support/gpu_work.h"
#include "testsuite/support/process.h"

static void pin_through_the_driver(void) { check_backend_is(on_hsa() ? "hsa" : "cuda"); }

static void pin_with_mlock(void) { check_backend_is("mlock"); }

int main(void) {
  CHECK(!sim()->is_initialized());
  run_in_child(pin_through_the_driver);
  CHECK_EQ(on_hsa() ? HSA_FUNCTION(int, hsa_init, (void))() : CUDA_CALL(cuInit, (unsigned), 0), 0);
  run_in_child(pin_with_mlock);
  pin_through_the_driver();
  return 0;
}
