// GOMP_enable_pinned_mode works without the flag, as when GCC's development branch emits the call.
#include "testsuite/ompmem.modes/support/locking.h"
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

void GOMP_enable_pinned_mode(void);

int main(void) {
  require_no_lock_limit();
  void* earlier = omp_alloc(MIB, omp_default_mem_alloc);
  CHECK(!is_locked(earlier, 1) && !locks_new_mappings());
  for (int call = 0; call < 2; call++) {
    FUNCTION_IN(RTLD_DEFAULT, GOMP_enable_pinned_mode)();
    CHECK(is_locked(earlier, MIB) && locks_new_mappings());
  }
  CHECK(is_pinned(omp_alloc(MIB, ompx_pinned_mem_alloc), MIB));
  return 0;
}
