// The C side of offload.inc.
#include "testsuite/support/offload.h"

int fortran_devices_to_test(void) { return devices_to_test(); }

void* fortran_new_block(size_t size, bool shared) { return new_block(size, shared); }

bool fortran_copied(int to_device, int to_host) { return copied(to_device, to_host); }

bool fortran_kernel_got(int device, uintptr_t address) {
  return kernel_got(device, (void*)address);
}

bool fortran_saw(uintptr_t seen, int device, uintptr_t data, bool shared) {
  return saw(seen, device, (void*)data, shared);
}
