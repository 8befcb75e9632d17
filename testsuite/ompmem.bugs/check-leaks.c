// OMPMEM_CHECK=1 lists leaks by the place of any allocating routine, and keeps the exit status.
// test-backends: mlock cuda-sim
// test-run: OMPMEM_CHECK=1
#include "testsuite/ompmem.bugs/support/findings.h"

enum { OWN_STATUS = 5, ROUTINES = 5 };

static int routine;

__attribute__((noinline)) static void lose_block(omp_allocator_handle_t allocator, size_t size) {
  void* block = NULL;
  switch (routine) {
    case 0: block = omp_alloc(size, allocator); break;
    case 1: block = omp_calloc(size, 1, allocator); break;
    case 2: block = omp_aligned_alloc(64, size, allocator); break;
    case 3: block = omp_aligned_calloc(64, 1, size, allocator); break;
    default: block = omp_realloc(new_subject(allocator), size, allocator, allocator);
  }
  CHECK(block != NULL);
}

static void leak_three(void) {
  release(new_subject(predefined_allocator()), omp_null_allocator);
  for (int i = 0; i < 3; i++) lose_block(predefined_allocator(), subject.size);
  exit(OWN_STATUS);
}

static void check_leaks(void) {
  for (routine = 0; routine < ROUTINES; routine++) {
    observe(leak_three);
    EXPECT(outcome.status == OWN_STATUS);
    EXPECT(said("^ompmem: leak: %zu bytes in 3 %s ", 3 * subject.size, kind_names[subject.kind]));
    EXPECT(blames("lose_block"));
    EXPECT(strchr(outcome.errors, '\n') == strrchr(outcome.errors, '\n'));
  }
}

int main(void) {
  for_each_subject(check_leaks);
  return 0;
}
