// The model, with the fuzzer making its decisions.
#include "testsuite/stress/model.h"
#include "testsuite/stress/require.h"

using namespace ompmem::stress;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  {
    World world(true);
    Actor(world, Choices({data, size})).run(SIZE_MAX);
  }
  // With empty caches, a failure depends as little as it can on earlier inputs.
  REQUIRE(omp_pause_resource_all(kSoftPause) == 0);
  return 0;
}
