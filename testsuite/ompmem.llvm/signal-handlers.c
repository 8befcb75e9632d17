// A signal handler may fork or exit in the middle of a call, with libomp alone or beside libgomp.
// test-needs: clang
// test-links: linked
// test-backends: mlock
// test-run:
// test-run: "LD_PRELOAD=$TEST_LIBDIR/libompmem.so libgomp.so.1" both
#include "testsuite/ompmem.process/signal-handlers.c"  // NOLINT(bugprone-suspicious-include)
