// OMPMEM_CHECK=1 finds stray writes at each moment that the manual names.
// test-links: linked
// test-needs: gcn
// test-backends: mlock *-sim
// test-run: OMPMEM_CHECK=1 writes
// test-run: OMPMEM_CHECK=1 turnover
#include "testsuite/ompmem.bugs/support/findings.h"
#include "testsuite/ompmem.bugs/support/stray_writes.h"

// _exit leaves out the check at exit, which would hide a miss before it.
static void overflow_and_free(void) {
  overflow();
  _exit(0);
}

static void overflow_and_resize(void) {
  char* block = new_subject(predefined_allocator());
  poke(block, (ptrdiff_t)subject.size);
  CHECK(omp_realloc(block, subject.size + 1, omp_null_allocator, omp_null_allocator) != NULL);
  _exit(0);
}

static void overflow_and_keep(void) {
  poke(new_subject(predefined_allocator()), (ptrdiff_t)subject.size + 15);
}

static void write_after_free_and_go_on(void) {
  write_after_free();
  const size_t size = subject.size == SMALL ? 1000 : MIB;
  for (int i = 0; i < (subject.size == SMALL ? 20000 : 100); i++) {
    CHECK(grants(predefined_allocator(), size));
  }
  _exit(0);
}

static void check_writes(void) {
  EXPECT(finds_in_subject(overflow_and_free, "write past the end"));
  EXPECT(said("at offset %zu of", subject.size));
  EXPECT(finds_in_subject(overflow_and_resize, "write past the end"));
  EXPECT(finds_in_subject(overflow_and_keep, "write past the end"));
  EXPECT(finds_in_subject(underflow, "write before the start, at offset -1 "));
  EXPECT(finds_in_subject(write_after_free, "write after free, at offset 40 "));
  EXPECT(finds_in_subject(write_after_realloc, "write after free"));
}

static void check_turnover(void) {
  EXPECT(finds_in_subject(write_after_free_and_go_on, "write after free"));
}

int main(int argc, char** argv) {
  for_each_subject(equals(argument(argc, argv, 1), "turnover") ? check_turnover : check_writes);
  return 0;
}
