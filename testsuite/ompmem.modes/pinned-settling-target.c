// Any target construct settles the device. The arguments are the construct and its device.
// test-flags: -foffload-memory=pinned
// test-links: linked
// test-needs: nvptx
// test-backends: cuda-sim
// test-stderr: 0-1 ^ompmem: .*does not lock all memory
// test-run: OMPMEM_SIM_DEVICES=4 default 0
// test-run: OMPMEM_SIM_DEVICES=4 region 2
// test-run: OMPMEM_SIM_DEVICES=4 data 1
// test-run: OMPMEM_SIM_DEVICES=4 enter 3
// test-run: OMPMEM_SIM_DEVICES=4 update 2
// test-run: OMPMEM_SIM_DEVICES=4 region 1 then-a-pinned-request
#include "testsuite/ompmem.modes/support/settling.h"
#include "testsuite/support/allocators.h"

// NOLINTBEGIN(bugprone-branch-clone): the linter does not read the pragmas.
static void run_construct(const char* construct, int number) {
  int value = 0;
  if (equals(construct, "default")) {
#pragma omp target map(tofrom : value)
    value++;
  } else if (equals(construct, "region")) {
#pragma omp target map(tofrom : value) device(number)
    value++;
  } else if (equals(construct, "data")) {
#pragma omp target data map(to : value) device(number)
    value++;
  } else if (equals(construct, "enter")) {
    value++;
#pragma omp target enter data map(to : value) device(number)
  } else {
    value++;
#pragma omp target update to(value) device(number)
  }
  CHECK_EQ(value, 1);
}
// NOLINTEND(bugprone-branch-clone)

int main(int argc, char** argv) {
  const int device = atoi(argument(argc, argv, 2));
  check_unsettled();
  // A region that stays on the host says nothing about the device.
#pragma omp target if (0)
  {}
  check_unsettled();
  run_construct(argument(argc, argv, 1), device);
  if (argc > 3) CHECK(grants(ompx_pinned_mem_alloc, 1));
  check_settled_on(device);
  return 0;
}
