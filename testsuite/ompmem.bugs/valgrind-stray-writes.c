// Memcheck reports writes that miss a block.
// test-links: linked
// test-backends: mlock cuda-sim
// test-stderr: 1+ ^==[0-9]+==
// test-stderr: 1+ is 0 bytes after a block of size 100 alloc'd
// test-stderr: 1+ is 1 bytes before a block of size 100 alloc'd
// test-stderr: 1+ is 40 bytes inside a block of size 100 free'd
#include "testsuite/ompmem.bugs/support/stray_writes.h"
#include "testsuite/ompmem.bugs/support/valgrind.h"

static size_t errors_of(void (*bug)(void)) {
  const size_t before = errors_so_far();
  bug();
  return errors_so_far() - before;
}

static void check_reports(void) {
  CHECK_EQ(errors_of(overflow), 1);
  CHECK_EQ(errors_of(underflow), 1);
  CHECK_EQ(errors_of(write_after_free), 1);
  CHECK_EQ(errors_of(write_after_realloc), 1);
}

int main(int argc, char** argv) {
  restart_under_valgrind(argument(argc, argv, 0));
  for_each_subject(check_reports);
  return 0;
}
