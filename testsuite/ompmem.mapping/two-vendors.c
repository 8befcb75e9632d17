// USM is shared with its own vendor's devices, and mapped like ordinary memory on the other's.
// test-needs: nvptx
// test-backends: hsa-sim
// test-needs: gcn
// test-run: CUDA_VISIBLE_DEVICES=0 OMPMEM_SIM_HSA_DEVICES=2
// test-run: CUDA_VISIBLE_DEVICES=0 OMPMEM_SIM_HSA_DEVICES=2 OMPMEM_SIM_HSA_SVM=none
#include "testsuite/support/offload.h"

enum { NVIDIA, FIRST_AMD, SECOND_AMD };

static int* new_items_of(int device) {
  omp_set_default_device(device);
  return numbered(omp_alloc(PAYLOAD, USM_ALLOCATOR(OR_NULL)));
}

static void check_on_nvidia(int* items, bool shared) {
  uintptr_t seen = 0;
#pragma omp target device(NVIDIA) map(items[:ITEMS]) map(from : seen)
  {
    for (int i = 0; i < ITEMS; i++) items[i]++;
    seen = (uintptr_t)items;
  }
  CHECK(grew_by(items, 1) && saw(seen, NVIDIA, items, shared) && copied(!shared, !shared));
  CHECK_EQ(omp_target_is_present(items, NVIDIA), shared);
}

static void check_on_amd(int device, int* items, bool shared) {
  const uintptr_t host_address = address_of(items);
  const uint64_t copies = sim()->call_count("hsa_memory_copy");
#pragma omp target data device(device) map(always, tofrom : items[:ITEMS]) use_device_ptr(items)
  CHECK_EQ(address_of(items) == host_address, shared);
  CHECK_EQ(sim()->call_count("hsa_memory_copy") - copies, shared ? 0 : 2);
  CHECK_EQ(omp_target_is_present(items, device), shared);
}

int main(void) {
  CHECK_EQ(omp_get_num_devices(), 3);
  int* of_nvidia = new_items_of(NVIDIA);
  int* of_amd = new_items_of(FIRST_AMD);
  CHECK(sim_has(watcher(), SIM_MANAGED, of_nvidia, PAYLOAD) && is_usm(of_amd, PAYLOAD));
  check_on_nvidia(of_nvidia, true);
  check_on_nvidia(of_amd, false);
  for (int device = FIRST_AMD; device <= SECOND_AMD; device++) {
    check_on_amd(device, of_amd, true);
    check_on_amd(device, of_nvidia, false);
  }
  return 0;
}
