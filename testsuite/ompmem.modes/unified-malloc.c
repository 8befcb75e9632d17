// The program's own calls of every C allocation function give USM.
// test-flags: -foffload-memory=unified
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/c_functions.h"

static void* from_constructor;

__attribute__((constructor(101))) static void allocate_early(void) { from_constructor = malloc(8); }

__attribute__((destructor(101))) static void free_late(void) { free(from_constructor); }

static void check_realloc(void) {
  const size_t sizes[] = {1, 100, 5000, 3 * MIB, 4 * MIB, LARGE, 10};
  void* block = filled(malloc(sizes[0]), sizes[0], 1);
  for (size_t i = 1; i < COUNT(sizes); i++) {
    block = resized(block, sizes[i - 1], sizes[i]);
    CHECK(is_unified(block, sizes[i]));
  }
  free(block);
}

static void check_through_pointers(void) {
  void* (*volatile allocate)(size_t) = malloc;
  void (*volatile release)(void*) = free;
  void* block = allocate(100);
  CHECK(is_unified(block, 100));
  release(block);
}

int main(void) {
  CHECK(is_unified(from_constructor, 8));
  const size_t sizes[] = {1, 1000, LARGE, 3 * MIB};
  for (size_t i = 0; i < COUNT(sizes); i++) check_c_functions(sizes[i], is_unified);
  check_realloc();
  check_through_pointers();
  return 0;
}
