// What a device's attributes decide: a question that fails rules nothing out, and managed memory
// that the host may not touch during a kernel comes with a notice.
// test-backends: cuda-sim
// test-links: linked
// test-run: OMPMEM_SIM_DEVICES=2 OMP_DEFAULT_DEVICE=1 failing
// test-run: OMPMEM_SIM_ATTRIBUTE=0:89=0 exclusive
// test-stderr: 1 ^ompmem: .*no concurrent managed access.*pinned
// test-run: OMPMEM_SIM_ATTRIBUTE=0:89=0 pinned
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"
#include "testsuite/support/process.h"

static int calls_to_spare;

static void fail_one_question(void) {
  CHECK(!sim()->is_initialized());
  sim()->fail_call("cuDeviceGetAttribute", CUDA_OPERATING_SYSTEM_ERROR, calls_to_spare, 1);
  CHECK_EQ(sim()->query(omp_alloc(100, ompx_pinned_mem_alloc)).device, 1);
  CHECK(is_usm(omp_alloc(100, ompx_unified_shared_mem_alloc), 100));
}

int main(int argc, char** argv) {
  const char* what = argument(argc, argv, 1);
  if (equals(what, "failing")) {
    for (; calls_to_spare < 12; calls_to_spare++) run_in_child(fail_one_question);
    return 0;
  }
  require_device();
  const bool pinned = equals(what, "pinned");
  const omp_allocator_handle_t allocator = USM_ALLOCATOR(PINNED_IF(pinned));
  for (size_t size = MIB; size < 20 * MIB; size *= 4)
    CHECK((pinned ? is_pinned : is_usm)(omp_alloc(size, allocator), size));
  return 0;
}
