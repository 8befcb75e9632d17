#include "testsuite/support/cuda_driver.h"

#include "bench/gpu/driver.h"

struct cuda_driver cuda;

#define REQUIRE(name, suffix, parameters) \
  cuda.name = (__typeof__(cuda.name))find_symbol(library, #name suffix);
#define LOOK_FOR(name, suffix, parameters) \
  cuda.name = (__typeof__(cuda.name))dlsym(library, #name suffix);

cuda_handle open_driver(void) {
  void* library = open_library(CUDA_LIBRARY, RTLD_LAZY);
  CUDA_FUNCTIONS(REQUIRE)
  OPTIONAL_CUDA_FUNCTIONS(LOOK_FOR)
  int device = 0;
  cuda_handle context = NULL;
  CHECK_EQ(cuda.cuInit(0), 0);
  CHECK_EQ(cuda.cuDeviceGet(&device, 0), 0);
  CHECK_EQ(cuda.cuDevicePrimaryCtxRetain(&context, device), 0);
  return context;
}

bool device_has_room(size_t size) {
  // A pool may ask the driver for more than the block.
  const size_t headroom = 512 * MIB;
  size_t available = 0, total = 0;
  CHECK_EQ(cuda.cuMemGetInfo(&available, &total), 0);
  return size + headroom <= available;
}
