// With no device to share with, blocks are glibc's own and the pool maps nothing.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-run: OMPMEM_DEBUG=1
// test-backends: mlock
// test-stderr: 0 ^ompmem: .*alloc [0-9]+ bytes
// test-stderr: 0+ ^ompmem:
// test-run: OMPMEM_SIM_DEVICES=0
// test-backends: *-sim
// test-run: OMP_TARGET_OFFLOAD=disabled
// test-backends: *-sim *-gpu
// test-stderr: 1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/c_functions.h"

extern char end;

static bool is_in_glibcs_heap(void* block, size_t size) {
  return address_of(block) >= address_of(&end) && address_of(block) + size <= address_of(sbrk(0));
}

int main(void) {
  CHECK_EQ(mallopt(M_MMAP_MAX, 0), 1);
  check_c_functions(100, is_in_glibcs_heap);
  check_c_functions(MIB, is_in_glibcs_heap);
  return 0;
}
