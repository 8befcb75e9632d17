// Each mmap, mlock and mremap may fail. A single failure is overcome, and none loses anything.
// test-links: without-libgomp
// test-run: OMPMEM_QUIET=1 mmap
// test-backends: mlock *-sim
// test-run: OMPMEM_QUIET=1 OMPMEM_CHECK=1 mmap
// test-backends: mlock
// test-run: OMPMEM_QUIET=1 mlock
// test-backends: mlock
// test-run: OMPMEM_QUIET=1 OMPMEM_KEEP=0 mlock
// test-backends: mlock
// test-run: OMPMEM_QUIET=1 mremap
// test-backends: mlock
#include "testsuite/ompmem.faults/sweep.h"
#include "testsuite/ompmem.faults/system_faults.h"

// The pool's records stay. They are less than the scenario's largest blocks.
static void check_only_records_are_mapped(void) { CHECK_LE(bytes_mapped_by_ompmem, 2 * MIB); }

int main(int argc, char** argv) {
  static const struct injector kernel = {fail_system_call, system_call_count,
                                         check_only_records_are_mapped};
  const char* call = argument(argc, argv, 1);
  require_pinnable(7 * MIB);
  if (on_simulator()) CHECK(!sim()->is_initialized());
  rules.ordinary_memory_fails = equals(call, "mmap");
  int wrong = sweep(&kernel, call, ENOMEM, NEVER);
  if (equals(call, "mremap")) wrong += sweep(&kernel, call, EAGAIN, NEVER);
  CHECK_EQ(wrong, 0);
  return 0;
}
