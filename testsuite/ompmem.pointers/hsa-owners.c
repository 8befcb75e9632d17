// Memory whose owner the HSA runtime does not tell is not called pinned, nor touched by the CPU.
// test-links: without-libgomp
// test-backends: hsa-sim
// test-run: OMPMEM_SIM_DEVICES=2 imported
// test-run: reserved
// test-run: managed
#include "testsuite/ompmem.pointers/pointers.h"
#include "testsuite/support/gpu_work.h"

static char* reserve(bool on_host) {
  char* memory = NULL;
  CHECK_EQ(HSA_CALL(hsa_amd_vmem_address_reserve, (char**, size_t, uint64_t, uint64_t), &memory,
                    PAGE, 0, on_host),
           0);
  return memory;
}

static void a_hidden_gpus_memory_is_its_importers(char* host) {
  const uint32_t handle[8] = {0};
  const uint64_t importer = hsa_agent_of(1);
  char* memory = NULL;
  CHECK_EQ(
      HSA_CALL(hsa_amd_ipc_memory_attach, (const void*, size_t, uint32_t, const uint64_t*, char**),
               handle, PAGE, 1, &importer, &memory),
      0);
  CHECK(query(memory).kind == OMPMEM_KIND_DEVICE && query(memory).device == 1);
  fill_anywhere(memory, PAGE, 3);
  SUCCEEDS(ompmem_copy(host, memory, PAGE));
  CHECK(holds(host, PAGE, 3));
}

static void a_reserved_range_is_refused(char* host) {
  char* memory = reserve(false);
  CHECK(query(memory).kind == OMPMEM_KIND_DEVICE && query(memory).device == OMPMEM_HOST);
  FAILS(ompmem_copy(host, memory, PAGE), UNSUPPORTED, "which GPU");
  FAILS(ompmem_copy(memory, allocate(OMPMEM_KIND_DEVICE, 0, PAGE), PAGE), UNSUPPORTED, "which GPU");
  FAILS(ompmem_pin(memory, PAGE, NULL), INVALID_ARGUMENT, "device memory");
}

static void ordinary_pages_in_a_reserved_range_are_pageable(char* host) {
  char* memory = filled(reserve(true), PAGE, 4);
  CHECK_EQ(query(memory).kind, OMPMEM_KIND_PAGEABLE);
  SUCCEEDS(ompmem_copy(host, memory, PAGE));
  CHECK(holds(host, PAGE, 4));
}

int main(int argc, char** argv) {
  const char* part = argument(argc, argv, 1);
  CHECK_EQ(HSA_CALL(hsa_init, (void), ), 0);
  char* host = map_pages(1);
  if (equals(part, "imported")) {
    a_hidden_gpus_memory_is_its_importers(host);
  } else if (equals(part, "reserved")) {
    a_reserved_range_is_refused(host);
  } else {
    ordinary_pages_in_a_reserved_range_are_pageable(host);
  }
  return 0;
}
