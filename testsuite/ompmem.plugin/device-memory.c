// Device memory is allocated, cleared, copied and freed, and the pointer query knows it, whoever
// allocated it.
// test-links: unlinked
// test-backends: cuda-* hsa-*
// test-run: OMPMEM_SIM_DEVICES=2
// test-run: OMPMEM_SIM_MISALIGN=1
// test-backends: *-sim
#include "testsuite/ompmem.plugin/plugins.h"

static void* allocate_on_last_hsa_device(void) {
  void* memory = NULL;
  CHECK_EQ(HSA_CALL(hsa_amd_memory_pool_allocate, (uint64_t, size_t, uint32_t, void**),
                    hsa_pool_of(hsa_gpu_count() - 1, HSA_COARSE_GRAINED_POOL), MIB, 0, &memory),
           0);
  return memory;
}

static void* allocate_on_cuda_device(int device) {
  void* memory = NULL;
  enter_context(primary_context(device));
  CHECK_EQ(CUDA_CALL(cuMemAlloc_v2, (void**, size_t), &memory, MIB), 0);
  leave_context();
  return memory;
}

static char* allocate(int device, size_t size) {
  char* memory = HOOK(device_alloc)(device, size);
  CHECK(memory != NULL);
  check_is_known_as(OMPMEM_PLUGIN_DEVICE, memory, size);
  CHECK_EQ(query(memory).device, device);
  if (on_hsa() && on_simulator()) CHECK_EQ(sim()->query(memory).flags, SIM_COARSE_GRAINED);
  return memory;
}

static void check_has_finished(void) {
  if (on_simulator()) CHECK_EQ(sim()->pending_work(), 0);
}

static void copy(int device, void* to, const void* from, size_t size) {
  CHECK(HOOK(device_copy)(device, to, from, size));
  check_has_finished();
}

static void copies_go_every_way(int device) {
  void* stops[] = {filled(malloc(MIB), MIB, 7), allocate(device, MIB),
                   allocate(device, MIB),       pin(MIB),
                   allocate(device, MIB),       share(device, MIB),
                   allocate(device, MIB),       filled(malloc(MIB), MIB, 1)};
  for (size_t i = 1; i < COUNT(stops); i++) copy(device, stops[i], stops[i - 1], MIB);
  CHECK(holds(stops[COUNT(stops) - 1], MIB, 7));
  for (size_t i = 0; i < COUNT(stops); i++) {
    switch (query(stops[i]).memory) {
      case OMPMEM_PLUGIN_DEVICE: CHECK(HOOK(device_free)(device, stops[i])); break;
      case OMPMEM_PLUGIN_PINNED: CHECK(HOOK(page_locked_host_free)(stops[i])); break;
      case OMPMEM_PLUGIN_USM: CHECK(HOOK(usm_free)(device, stops[i])); break;
      default: free(stops[i]);
    }
  }
}

static void exactly_the_range_is_cleared(int device) {
  char expected[24], found[sizeof expected];
  char* memory = allocate(device, sizeof expected);
  for (size_t start = 0; start < 5; start++) {
    for (size_t size = 0; start + size <= sizeof expected; size++) {
      copy(device, memory, filled(expected, sizeof expected, 9), sizeof expected);
      CHECK(HOOK(device_zero)(device, memory + start, size));
      check_has_finished();
      copy(device, found, memory, sizeof found);
      filled(expected + start, size, 0);
      CHECK_EQ(memcmp(found, expected, sizeof found), 0);
    }
  }
  CHECK(HOOK(device_free)(device, memory));
  CHECK_EQ(query(memory).memory, OMPMEM_PLUGIN_UNKNOWN);
}

static void memory_is_the_primary_contexts(void) {
  void* context = new_context(0);
  enter_context(context);
  char* memory = allocate(0, MIB);
  char byte = 1;
  CHECK(HOOK(device_zero)(0, memory, MIB));
  CHECK(HOOK(current_context)() == context);
  leave_context();
  destroy_context(context);
  copy(0, &byte, memory + MIB - 1, 1);
  CHECK(byte == 0 && HOOK(device_free)(0, memory) && HOOK(current_context)() == NULL);
}

static void only_a_copy_follows_the_legacy_stream(void) {
  char *written = allocate(0, 1), *other = allocate(0, 1);
  char byte = 0;
  enter_context(primary_context(0));
  sim()->submit(0, written, 1, 5);
  leave_context();
  CHECK(HOOK(device_zero)(0, other, 1) && sim()->is_in_use(written, 1));
  copy(0, &byte, written, 1);
  CHECK(byte == 5 && HOOK(device_free)(0, written) && HOOK(device_free)(0, other));
  CHECK_EQ(sim()->call_count("cuStreamCreate"), sim()->call_count("cuStreamDestroy"));
}

int main(void) {
  const int last = open_plugin_of_backend() - 1;
  init_device(0);
  for (int device = 0; device <= last && device < 2; device++) {
    copies_go_every_way(device);
    exactly_the_range_is_cleared(device);
  }
  if (on_hsa()) CHECK(HOOK(device_alloc)(last + 1, 1) == NULL && blames("no device"));
  if (!on_hsa()) memory_is_the_primary_contexts();
  if (!on_hsa() && on_simulator()) only_a_copy_follows_the_legacy_stream();
  if (on_simulator()) CHECK_EQ(sim()->live(SIM_DEVICE).bytes, 0);

  void* memory = on_hsa() ? allocate_on_last_hsa_device() : allocate_on_cuda_device(last);
  check_is_known_as(OMPMEM_PLUGIN_DEVICE, memory, MIB);
  CHECK_EQ(query(memory).device, last);
  return 0;
}
