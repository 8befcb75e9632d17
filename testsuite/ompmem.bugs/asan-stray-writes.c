// AddressSanitizer reports writes that miss a block.
// test-flags: -fsanitize=address
// test-links: linked
// test-backends: mlock cuda-sim
// test-run: ASAN_OPTIONS=symbolize=0:detect_leaks=0
// test-run: ASAN_OPTIONS=symbolize=0:detect_leaks=0 OMPMEM_CHECK=1
// test-backends: mlock
#include "testsuite/ompmem.bugs/support/outcome.h"
#include "testsuite/ompmem.bugs/support/stray_writes.h"

static bool is_reported(void (*bug)(void), const char* name) {
  observe(bug);
  return outcome.status == 1 && said("AddressSanitizer: %s", name) && said("WRITE of size 1");
}

static void check_reports(void) {
  EXPECT(is_reported(overflow, "heap-buffer-overflow"));
  EXPECT(is_reported(underflow, "heap-buffer-overflow"));
  EXPECT(is_reported(write_after_free, "heap-use-after-free"));
  EXPECT(is_reported(write_after_realloc, "heap-use-after-free"));
}

int main(void) {
  for_each_subject(check_reports);
  return 0;
}
