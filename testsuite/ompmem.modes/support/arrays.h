// Arrays that go to the device and back, and the library of modules/array-library.c.
#ifndef OMPMEM_TESTSUITE_MODES_ARRAYS_H
#define OMPMEM_TESTSUITE_MODES_ARRAYS_H

#include "testsuite/ompmem.modes/support/modes.h"

#include <omp.h>

// NOLINTBEGIN(modernize-*): this header is C.

void* library_allocate(size_t size);
void* library_zeroes(size_t size);
void* library_resize(void* block, size_t size);
void library_free(void* block);
int* library_static(void);
void library_increment(char* bytes, size_t size);
void library_count(void);

// The device must see the host's latest bytes, and the host the device's.
static inline void round_trip(void* array, size_t size) {
  static int trips;
  const int byte = __atomic_add_fetch(&trips, 2, __ATOMIC_RELAXED) % 250;
  unsigned char* bytes = (unsigned char*)filled(array, size, byte);
#pragma omp target map(bytes[:size])
  for (size_t i = 0; i < size; i++) bytes[i]++;
  CHECK(holds(array, size, byte + 1));
}

static inline uint64_t copied_as(enum sim_kind kind) {
  return sim()->bytes_copied(SIM_HOST_TO_DEVICE, kind) +
         sim()->bytes_copied(SIM_DEVICE_TO_HOST, kind);
}

// Whether both copies of a round trip were pinned, all of them. A real driver tells only of the
// pin.
static inline bool travels_pinned(void* array, size_t size) {
  const uint64_t before = on_simulator() ? copied_as(SIM_PINNED) : 0;
  round_trip(array, size);
  return on_simulator() ? copied_as(SIM_PINNED) - before >= 2 * size : is_pinned(array, size);
}

// NOLINTEND(modernize-*)

#endif
