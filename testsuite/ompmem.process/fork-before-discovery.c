// A child forked before any pinned request chooses its own backend, as a pool of workers needs.
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

static void allocate_pinned(void) { CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100)); }

int main(void) {
  CHECK(grants(omp_default_mem_alloc, 100));
  run_in_child(allocate_pinned);
  allocate_pinned();
  return 0;
}
