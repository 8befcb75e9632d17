// A host that knows nothing of OpenMP loads a module, with ompmem linked to it or preloaded.
// test-links: unlinked
// test-prepare: module plain.so openmp-module.c -fopenmp
// test-prepare: module linked.so openmp-module.c $TEST_LIBS
// test-run: ./linked.so
// test-run: LD_PRELOAD=$TEST_LIBDIR/libompmem.so ./plain.so
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"

void set_default_in_module(omp_allocator_handle_t allocator);
void check_team_default_is_pinned(void);

int main(int argc, char** argv) {
  CHECK(!is_loaded("libgomp.so") && !is_loaded("libstdc++"));
  void* module = open_library(argument(argc, argv, 1), RTLD_NOW | RTLD_LOCAL);
  FUNCTION_IN(module, set_default_in_module)(ompx_pinned_mem_alloc);
  FUNCTION_IN(module, check_team_default_is_pinned)();
  return 0;
}
