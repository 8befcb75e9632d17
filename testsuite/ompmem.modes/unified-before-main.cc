// Blocks that a constructor makes are USM, and libgomp is asked nothing until the offload image has
// told it what the program requires.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-needs: nvptx
// test-backends: cuda-sim
// test-sources: ompmem.modes/inputs/openacc-image.c
// test-run:
// test-run: OMPMEM_SIM_ATTRIBUTE=0:88=1 OMP_TARGET_OFFLOAD=mandatory
#include "testsuite/ompmem.modes/support/modes.h"

#include <omp.h>
#include <ompmem.hpp>

#include <vector>

#if __GNUC__ >= 15
#pragma omp requires unified_shared_memory
#endif

static std::vector<int> redirected(100);
static std::vector<int, ompmem::managed_allocator<int>> managed(100);
static std::vector<int, ompmem::pinned_allocator<int>> pinned(100);
static const int devices_seen = ompmem_device_count();
static const bool was_libgomp_asked = is_loaded("libgomp-plugin");

int main() {
  CHECK(!was_libgomp_asked && devices_seen == 1);
  CHECK(is_usm(redirected.data(), 400) && is_usm(managed.data(), 400));
  CHECK(is_pinned(pinned.data(), 400));
  int local[1] = {0}, *heap = redirected.data();
#pragma omp target map(to : local)
  local[0] = heap[99] = 3;
  CHECK_EQ(redirected[99], 3);
  // libgomp grants the requirement to a GPU that reaches all host memory, and then copies no
  // scalar.
  const bool is_granted = __GNUC__ >= 15 && getenv("OMPMEM_SIM_ATTRIBUTE") != nullptr;
  CHECK(sim()->launch_count() == 1 && local[0] == (is_granted ? 3 : 0));
  return 0;
}
