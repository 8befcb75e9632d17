// Under libgomp's amdgcn plugin, USM is mapped in place and ordinary data by copying.
// test-needs: gcc
// test-needs: gcn
// test-backends: hsa-*
// test-run:
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_SVM=none
// test-backends: hsa-sim
#include "testsuite/support/offload.h"

// Whether the runtime was asked for so many copies since the last call. A real one does not tell.
static bool made_copies(uint64_t count) {
  static uint64_t seen;
  if (!on_simulator()) return true;
  const uint64_t before = seen;
  seen = sim()->call_count("hsa_memory_copy");
  return seen - before == count;
}

static void add_one(int* items) {
  for (int i = 0; i < ITEMS; i++) items[i]++;
}

static int* address_on(int device, int* items) {
  int* address = NULL;
#pragma omp target data device(device) use_device_ptr(items)
  address = items;
  return address;
}

// No region can run here, so this reads and writes in a kernel's place.
static void add_one_on(int device, int* address, int earlier_growth) {
  static int items[ITEMS];
  const int host = omp_get_initial_device();
  CHECK_EQ(omp_target_memcpy(items, address, PAYLOAD, 0, 0, host, device), 0);
  CHECK(grew_by(items, earlier_growth));
  add_one(items);
  CHECK_EQ(omp_target_memcpy(address, items, PAYLOAD, 0, 0, device, host), 0);
}

static void check_ordinary(int device) {
  int* items = new_items(false);
#pragma omp target enter data device(device) map(to : items[:ITEMS])
  CHECK(made_copies(1) && omp_target_is_present(items, device));
  int* copy = address_on(device, items);
  CHECK(copy != items);
  // The runtime offers libgomp the memory of the first GPU only.
  if (on_simulator()) CHECK_EQ(sim()->query(copy).kind, device == 0 ? SIM_DEVICE : SIM_PINNED);
  add_one_on(device, copy, 0);
  CHECK(made_copies(2) && grew_by(items, 0));
#pragma omp target update device(device) from(items[:ITEMS])
  CHECK(made_copies(1) && grew_by(items, 1));
  add_one(items);
#pragma omp target update device(device) to(items[:ITEMS])
  add_one_on(device, copy, 2);
#pragma omp target exit data device(device) map(from : items[:ITEMS])
  CHECK(made_copies(4) && grew_by(items, 3) && !omp_target_is_present(items, device));
  if (on_simulator()) CHECK_EQ(sim()->query(copy).kind, SIM_PAGEABLE);
  omp_free(items, omp_null_allocator);
}

static void check_shared(int device) {
  int* items = new_items(true);
#pragma omp target enter data device(device) map(to : items[:ITEMS])
  CHECK(address_on(device, items) == items);
  add_one(items);
#pragma omp target update device(device) from(items[:ITEMS])
#pragma omp target update device(device) to(items[:ITEMS])
  CHECK(made_copies(0) && grew_by(items, 1));
  add_one_on(device, items, 1);
  CHECK(made_copies(0) && grew_by(items, 2));
  add_one(items);
#pragma omp target exit data device(device) map(from : items[:ITEMS])
  CHECK(made_copies(0) && grew_by(items, 3) && omp_target_is_present(items, device));
  omp_free(items, omp_null_allocator);
}

int main(void) {
  if (on_simulator()) CHECK_EQ(omp_get_num_devices(), sim()->device_count());
  require_device();
  for (int device = 0; device < devices_to_test(); device++) {
    omp_set_default_device(device);
    check_ordinary(device);
    check_shared(device);
  }
  return 0;
}
