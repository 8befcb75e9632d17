// OMPMEM_PLUGIN overrides discovery; a choice that cannot be met is an error, never mlock.
// test-backends: cuda-*
// test-stderr: 0-1 ^ompmem: cannot pin
// test-run: cuda
// test-run: OMPMEM_PLUGIN= cuda
// test-run: OMPMEM_PLUGIN=auto cuda
// test-run: OMPMEM_PLUGIN=cuda cuda
// test-run: OMPMEM_PLUGIN=$TEST_LIBDIR/libompmem-plugin-cuda.so cuda
// test-run: OMPMEM_PLUGIN=none mlock
// test-run: OMPMEM_PLUGIN=cuda CUDA_VISIBLE_DEVICES= unavailable
// test-stderr: 1-2 ^ompmem: .*OMPMEM_PLUGIN.*cuda
// test-run: OMPMEM_PLUGIN=hsa unavailable
// test-stderr: 1-2 ^ompmem: .*hsa
// test-run: OMPMEM_PLUGIN=nonsense OMPMEM_QUIET=1 unavailable
// test-stderr: 1 ^ompmem: .*nonsense
// test-run: OMPMEM_PLUGIN=$PWD/absent.so unavailable
// test-stderr: 1-2 ^ompmem: .*absent.so
// test-run: OMPMEM_PLUGIN=$(printf 'x%.0s' {1..9000}) unavailable
// test-stderr: 1-2 ^ompmem: .*xxxx
// test-run: OMPMEM_SIM_HSA_NO_FINE_POOL=1 mlock
// test-backends: hsa-sim
// test-run: hsa
// test-backends: hsa-sim
// test-run: OMPMEM_PLUGIN=hsa CUDA_VISIBLE_DEVICES=0 hsa
// test-backends: hsa-sim
// test-run: CUDA_VISIBLE_DEVICES=0 cuda
// test-backends: hsa-sim
// test-stderr: 1 ^ompmem: .*(cuda.*hsa|hsa.*cuda)
#include "testsuite/support/backend_choice.h"

int main(int argc, char** argv) {
  check_backend_is(argument(argc, argv, 1));
  return 0;
}
