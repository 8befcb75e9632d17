// However a region names USM, the kernel gets the host's address and nothing is copied.
// test-needs: nvptx
// test-backends: mlock cuda-*
// test-run: OMPMEM_SIM_DEVICES=2 managed
// test-run: OMPMEM_SIM_DEVICES=2 pinned
// test-run: OMPMEM_SIM_MISALIGN=1 managed
// test-backends: cuda-sim
#include "testsuite/support/offload.h"

static void mapped(int device, int* items) {
#pragma omp target teams distribute parallel for device(device) map(tofrom : items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
}

static void mapped_always(int device, int* items) {
#pragma omp target device(device) map(always, tofrom : items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
}

static void mapped_one_way(int device, int* items) {
#pragma omp target device(device) map(from : items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
}

static void unmentioned(int device, int* items) {
#pragma omp target device(device)
  for (int i = 0; i < ITEMS; i++) items[i]++;
}

static void as_device_pointer(int device, int* items) {
#pragma omp target device(device) is_device_ptr(items)
  for (int i = 0; i < ITEMS; i++) items[i]++;
}

static void on_the_default_device(int device, int* items) {
  omp_set_default_device(device);
#pragma omp target map(items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
  omp_set_default_device(0);
}

static void deferred(int device, int* items) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target device(device) map(always, tofrom : items[:ITEMS]) nowait depend(out : items[0])
    for (int i = 0; i < ITEMS; i++) items[i] += 3;
#pragma omp target device(device) nowait depend(inout : items[0])
    for (int i = 0; i < ITEMS; i++) items[i] -= 2;
  }
}

static void check_inner_section(int device, int* items) {
  uintptr_t seen = 0;
#pragma omp target device(device) map(items [100:200]) map(from : seen)
  seen = (uintptr_t)items;
  CHECK(seen == address_of(items) && kernel_got(device, items + 100) && copied(0, 0));
}

static void check_host_fallback(int* items) {
#pragma omp target if (0) map(always, tofrom : items[:ITEMS])
  for (int i = 0; i < ITEMS; i++) items[i]++;
  mapped(omp_get_initial_device(), items);
  CHECK(grew_by(items, 2) && copied(0, 0));
}

int main(int argc, char** argv) {
  const bool pinned = equals(argument(argc, argv, 1), "pinned");
  const omp_allocator_handle_t allocator = USM_ALLOCATOR(PINNED_IF(pinned), OR_NULL);
  void (*const regions[])(int, int*) = {
      unmentioned,           mapped,  mapped_always, mapped_one_way, as_device_pointer,
      on_the_default_device, deferred};
  for (int device = 0; device < devices_to_test(); device++) {
    for (size_t i = 0; i < COUNT(regions); i++) {
      // The blocks stay, so that some regions meet new chunks.
      int* items = numbered(omp_alloc(PAYLOAD, allocator));
      CHECK(pinned ? is_pinned(items, PAYLOAD) : is_shared(items, PAYLOAD));
      regions[i](device, items);
      if (!(grew_by(items, 1) && kernel_got(device, items) && copied(0, 0))) {
        FAIL("region %zu on device %d", i, device);
      }
      check_inner_section(device, items);
    }
  }
  check_host_fallback(numbered(omp_alloc(PAYLOAD, allocator)));
  return 0;
}
