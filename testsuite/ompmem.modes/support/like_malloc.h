// The redirected functions and the constructs keep malloc's manners.
#pragma once

#include "testsuite/support/manners.h"

#include <malloc.h>
#include <omp.h>

#include <new>
#include <string>

inline void new_and_delete() {
  delete static_cast<int*>(filled(new int, 1, 1));
  delete[] static_cast<char*>(filled(new char[MIB], MIB, 1));
  const std::align_val_t alignment{256};
  operator delete(filled(operator new(100, alignment), 100, 1), alignment);
  CHECK(holds(std::string(MIB, 'x').data(), MIB, 'x'));
}

inline void c_functions() {
  void* block = realloc(filled(malloc(100), 100, 1), 4 * MIB);
  CHECK(holds(block, 100, 1) && malloc_usable_size(block) >= 4 * MIB);
  free(block);
  block = strdup("the C library's");
  CHECK(malloc_usable_size(block) > 0);
  free(block);
}

inline void constructs() {
  char* bytes = static_cast<char*>(filled(malloc(MIB), MIB, 1));
#pragma omp target data map(tofrom : bytes[:MIB])
  {
#pragma omp target update to(bytes[:MIB])
#pragma omp target
    bytes[0] = 2;
  }
  CHECK_EQ(bytes[0], 2);
  free(bytes);
  const int device = omp_get_default_device();
  omp_target_free(omp_target_alloc(MIB, device), device);
}

inline void check_all_manners() {
  CHECK_MANNERS(new_and_delete);
  CHECK_MANNERS(c_functions);
  // libgomp itself opens the device and loads the image, with or without ompmem.
#pragma omp target
  {}
  CHECK_MANNERS(constructs);
}
