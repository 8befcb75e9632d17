// The host's memory space, the stack, statics and other libraries' blocks are never USM.
// test-flags: -foffload-memory=unified
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/modes.h"

#include <omp.h>

static char static_data[100];

int main(void) {
  void* own = malloc(100);
  CHECK(is_unified(own, 100));
  free(own);

  const omp_allocator_handle_t allocators[] = {ompx_host_mem_alloc,
                                               omp_init_allocator(ompx_host_mem_space, 0, NULL)};
  for (size_t i = 0; i < COUNT(allocators); i++) {
    void* block = omp_alloc(100, allocators[i]);
    CHECK(is_plain(block, 100));
    CHECK(is_plain(omp_realloc(block, 2 * MIB, allocators[i], allocators[i]), 2 * MIB));
  }

  char on_stack[100] = {0};
  CHECK(is_plain(on_stack, sizeof on_stack) && is_plain(static_data, sizeof static_data));
  char* from_libc = realpath("/", NULL);
  CHECK(is_plain(from_libc, 1));
  free(from_libc);
  return 0;
}
