// Data constructs leave USM alone, and treat the other entries of the same construct as ever.
// test-needs: nvptx
// test-backends: mlock cuda-*
// test-run: OMPMEM_SIM_DEVICES=2
#include "testsuite/support/offload.h"

static void increment(int device, int* shared, int* other) {
  uintptr_t seen = 0;
#pragma omp target device(device) map(shared[:ITEMS], other[:ITEMS]) map(from : seen)
  {
    for (int i = 0; i < ITEMS; i++) shared[i]++, other[i]++;
    seen = (uintptr_t)other;
  }
  CHECK(kernel_got(device, shared) && saw(seen, device, other, false));
}

// Whether the host still has the old values, as it must where the device has a copy of its own.
static bool lags(const int* other, int amount) { return on_mlock() || grew_by(other, amount); }

static void one_region(int device, int* shared, int* other) {
  increment(device, shared, other);
  CHECK(grew_by(shared, 1) && grew_by(other, 1) && copied(1, 1));
}

static void data_region(int device, int* shared, int* other) {
#pragma omp target data device(device) map(shared[:ITEMS], other[:ITEMS])
  {
    CHECK(copied(1, 0));
    increment(device, shared, other);
    CHECK(grew_by(shared, 1) && lags(other, 0) && copied(0, 0));
#pragma omp target update device(device) from(shared[:ITEMS], other[:ITEMS])
    CHECK(grew_by(shared, 1) && grew_by(other, 1) && copied(0, 1));
    numbered(shared);
    numbered(other);
#pragma omp target update device(device) to(other[:ITEMS], shared[:ITEMS])
    CHECK(copied(1, 0));
#pragma omp target data device(device) map(always, tofrom : other[:ITEMS], shared[:ITEMS])
    increment(device, shared, other);
    CHECK(grew_by(other, 1) && copied(1, 1));
  }
  CHECK(grew_by(shared, 1) && grew_by(other, 1) && copied(0, 1));
}

static void enter_and_exit(int device, int* shared, int* other) {
#pragma omp target enter data device(device) map(always, to : shared[:ITEMS], other[:ITEMS])
  increment(device, shared, other);
  CHECK(grew_by(shared, 1) && lags(other, 0) && copied(1, 0));
#pragma omp target exit data device(device) map(always, from : shared[:ITEMS], other[:ITEMS])
  CHECK(grew_by(shared, 1) && grew_by(other, 1) && copied(0, 1));
}

static void usm_cannot_be_unmapped(int device, int* shared, int* other) {
#pragma omp target enter data device(device) map(alloc : shared[:ITEMS], other[:ITEMS])
#pragma omp target exit data device(device) map(delete : shared[:ITEMS], other[:ITEMS])
#pragma omp target exit data device(device) map(release : shared[:ITEMS])
#pragma omp target exit data device(device) map(from : shared[:ITEMS])
  CHECK(copied(0, 0));
  one_region(device, shared, other);
}

// Such a construct runs after the wrapper has returned.
static void deferred(int device, int* shared, int* other) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target enter data device(device) map(always, to              \
                                                 : shared[:ITEMS], other \
                                                 [:ITEMS]) nowait        \
depend(out                                                               \
       : shared[0])
#pragma omp target device(device) nowait depend(inout : shared[0])
    for (int i = 0; i < ITEMS; i++) shared[i]++, other[i]++;
#pragma omp target update device(device) from(shared[:ITEMS], other[:ITEMS]) nowait depend( \
    inout                                                                                   \
    : shared[0])
#pragma omp target exit data device(device) map(always, from            \
                                                : shared[:ITEMS], other \
                                                [:ITEMS]) nowait        \
depend(in                                                               \
       : shared[0])
  }
  CHECK(grew_by(shared, 1) && grew_by(other, 1) && copied(1, 2));
}

static void device_pointers(int device, int* shared, int* other) {
  const uintptr_t host_shared = address_of(shared), host_other = address_of(other);
#pragma omp target data device(device) use_device_ptr(shared)
  CHECK_EQ(shared, host_shared);
#pragma omp target data device(device) map(to                      \
                                           : shared[:ITEMS], other \
                                           [:ITEMS]) use_device_ptr(shared, other)
  CHECK(address_of(shared) == host_shared &&
        saw(address_of(other), device, (void*)host_other, false));
  CHECK(copied(1, 0));
}

int main(void) {
  void (*const cases[])(int, int*, int*) = {
      device_pointers, one_region, data_region, enter_and_exit, usm_cannot_be_unmapped, deferred};
  int* shared = new_items(true);
  int* others[] = {new_items(false), omp_alloc(PAYLOAD, ompx_pinned_mem_alloc)};
  for (int device = 0; device < devices_to_test(); device++) {
    for (size_t kind = 0; kind < COUNT(others); kind++) {
      for (size_t i = 0; i < COUNT(cases); i++) {
        cases[i](device, numbered(shared), numbered(others[kind]));
        CHECK(omp_target_is_present(shared, device));
        CHECK(on_mlock() || !omp_target_is_present(others[kind], device));
      }
    }
  }
  return 0;
}
