// Calls into the CUDA driver, real or simulated, without the toolkit.
#ifndef OMPMEM_TESTSUITE_SUPPORT_CUDA_DRIVER_H
#define OMPMEM_TESTSUITE_SUPPORT_CUDA_DRIVER_H

#include "testsuite/support/check.h"

// NOLINTBEGIN(modernize-*): this header is C.

#define CUDA_LIBRARY "libcuda.so.1"

enum { CUDA_INVALID_VALUE = 1, CUDA_OPERATING_SYSTEM_ERROR = 304 };

// NOLINTBEGIN(bugprone-macro-parentheses): the parameter list brings its own.
#define CUDA_CALL(name, parameters, ...) \
  ((int(*) parameters)find_symbol(open_library(CUDA_LIBRARY, RTLD_LAZY), #name))(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// False if the driver does not know the address.
static inline bool cuda_pointer_attribute(void* value, int attribute, uintptr_t address) {
  const int error =
      CUDA_CALL(cuPointerGetAttribute, (void*, int, uintptr_t), value, attribute, address);
  if (error != CUDA_INVALID_VALUE) CHECK_EQ(error, 0);
  return error == 0;
}

// Whether the block lies within one allocation, since the driver refuses a copy across two, and
// the attribute has that value there.
static inline bool cuda_has(int attribute, unsigned expected, void* block, size_t size) {
  enum { RANGE_START = 11, RANGE_SIZE = 12 };
  const uintptr_t address = address_of(block);
  unsigned value = 0;
  uintptr_t start = 0;
  size_t length = 0;
  if (!cuda_pointer_attribute(&value, attribute, address) || value != expected) return false;
  CHECK(cuda_pointer_attribute(&start, RANGE_START, address));
  CHECK(cuda_pointer_attribute(&length, RANGE_SIZE, address));
  return address + size <= start + length;
}

static inline bool cuda_has_pinned(void* block, size_t size) {
  enum { MEMORY_TYPE = 2, HOST_MEMORY = 1 };
  return cuda_has(MEMORY_TYPE, HOST_MEMORY, block, size);
}

static inline bool cuda_has_managed(void* block, size_t size) {
  enum { IS_MANAGED = 8 };
  return cuda_has(IS_MANAGED, 1, block, size);
}

// The device that the memory was allocated for, or -1 if the driver does not know the address.
static inline int cuda_device_of(uintptr_t address) {
  enum { DEVICE_ORDINAL = 9 };
  int device = -1;
  return cuda_pointer_attribute(&device, DEVICE_ORDINAL, address) ? device : -1;
}

static inline int cuda_device_attribute(int attribute, int device) {
  int value = 0;
  CHECK_EQ(CUDA_CALL(cuDeviceGetAttribute, (int*, int, int), &value, attribute, device), 0);
  return value;
}

// In exclusive-process mode, a device has one context at a time.
static inline bool cuda_is_exclusive(int device) {
  enum { COMPUTE_MODE = 20, EXCLUSIVE_PROCESS = 3 };
  return cuda_device_attribute(COMPUTE_MODE, device) == EXCLUSIVE_PROCESS;
}

// NOLINTEND(modernize-*)

#endif
