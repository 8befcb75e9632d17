// Prints the name of the first GPU, or fails with the reason.
#include "testsuite/support/cuda_driver.h"

int main(void) {
  if (dlopen(CUDA_LIBRARY, RTLD_LAZY) == NULL) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  int device = 0;
  char name[256];
  int error = CUDA_CALL(cuInit, (unsigned), 0);
  if (error == 0) error = CUDA_CALL(cuDeviceGet, (int*, int), &device, 0);
  if (error == 0) error = CUDA_CALL(cuDeviceGetName, (char*, int, int), name, sizeof name, device);
  if (error != 0) {
    fprintf(stderr, "The CUDA driver reports error %d.\n", error);
    return 1;
  }
  puts(name);
  return 0;
}
