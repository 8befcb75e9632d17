// The HSA runtime starts with the value of HSA_XNACK that an offload image is going to set. An
// image that is loaded too late for that gets a notice.
// test-needs: gcc
// test-backends: hsa-sim
// test-links: linked
// test-prepare: for bits in 1 2 3; do module $bits.so gcn-image.c -DXNACK_BITS=0x${bits}00 $TEST_LIBS; done
// test-run: ./3.so on
// test-run: ./1.so on
// test-run: ./2.so off
// test-run: HSA_XNACK=0 ./3.so off
// test-stderr: 1 ^warning: HSA_XNACK=0
// test-run: ./3.so late
// test-stderr: 1 ^ompmem: HSA_XNACK was set after .* export HSA_XNACK=1
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

int main(int argc, char** argv) {
  enum { SVM_ACCESSIBLE_BY_DEFAULT = 0x202 };
  const char* expected = argument(argc, argv, 2);
  if (equals(expected, "late")) {
    CHECK(is_pinned(omp_alloc(100, ompx_pinned_mem_alloc), 100));
    CHECK(getenv("HSA_XNACK") == NULL);
  }
  void** block = find_symbol(open_library(argument(argc, argv, 1), RTLD_NOW), "early_block");
  CHECK(is_pinned(*block, 100));
  bool has_xnack = false;
  CHECK_EQ(HSA_CALL(hsa_system_get_info, (int, void*), SVM_ACCESSIBLE_BY_DEFAULT, &has_xnack), 0);
  CHECK_EQ(has_xnack, equals(expected, "on"));
  return 0;
}
