// A signal handler may fork or exit in the middle of a call, where libomp is the only runtime too.
// test-needs: clang
// test-links: linked
// test-backends: mlock
#include "testsuite/ompmem.process/signal-handlers.c"  // NOLINT(bugprone-suspicious-include)
