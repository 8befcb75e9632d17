// LeakSanitizer finds lost ordinary blocks, and nothing else.
// test-flags: -fsanitize=address
// test-links: linked
// test-backends: mlock cuda-sim
// test-run: ASAN_OPTIONS=symbolize=0:detect_leaks=1
#include "testsuite/ompmem.bugs/support/correct_use.h"
#include "testsuite/ompmem.bugs/support/leaks.h"
#include "testsuite/ompmem.bugs/support/outcome.h"

static void do_nothing(void) {}

static void check_leaks(void) {
  observe(use_correctly);
  EXPECT(ended_silently());
  observe(keep_reachable);
  EXPECT(ended_silently());
  if (subject.kind != ORDINARY_KIND) return;
  observe(leak);
  EXPECT(outcome.status != 0 && said("Direct leak of %zu byte", subject.size));
}

int main(void) {
  observe(do_nothing);
  if (said("LeakSanitizer has encountered a fatal error")) {
    puts("LeakSanitizer cannot stop threads here");
    fflush(stdout);
    _exit(EXIT_UNSUPPORTED);  // exit would run it again.
  }
  for_each_subject(check_leaks);
  return 0;
}
