// ompmem_query of every kind of memory, from the first byte to the last, whoever allocated it.
// test-links: without-libgomp
// test-backends: mlock *-sim
// test-run: OMPMEM_SIM_DEVICES=2
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_CHECK=1
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_MISALIGN=1
// test-backends: *-sim
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ALIASED_LOCKS=1
// test-backends: hsa-sim
#include "testsuite/ompmem.pointers/pointers.h"

static void check_all_of(char* base, size_t size, ompmem_kind kind, int device, ompmem_pool pool) {
  const size_t offsets[] = {0, size / 2, size - 1};
  for (size_t i = 0; i < COUNT(offsets); i++) {
    const ompmem_pointer_info info = query(base + offsets[i]);
    CHECK_EQ(info.kind, kind);
    CHECK_EQ(info.device, device);
    CHECK_EQ(address_of(info.base), address_of(base));
    CHECK_EQ(info.size, size);
    CHECK(info.pool == pool);
  }
}

static void check_unknown(const void* address) {
  const ompmem_pointer_info info = query(address);
  CHECK(info.kind == OMPMEM_KIND_PAGEABLE && info.device == OMPMEM_HOST);
  CHECK(info.base == NULL && info.size == 0 && info.pool == NULL);
}

static void unknown_addresses_are_pageable(void) {
  char* from_malloc = calloc(1, 100);
  const void* addresses[] = {NULL, &from_malloc, from_malloc, "text", (void*)1, (void*)UINTPTR_MAX};
  for (size_t i = 0; i < COUNT(addresses); i++) check_unknown(addresses[i]);
  free(from_malloc);
  CHECK_EQ(ompmem_query(addresses, NULL), OMPMEM_ERROR_INVALID_ARGUMENT);
}

static void blocks_are_known(ompmem_kind kind, int device) {
  static const size_t sizes[] = {1, 100, 5000, 70000, MIB + 1};
  ompmem_pool pool = NULL;
  SUCCEEDS(ompmem_get_pool(kind, device, &pool));
  for (size_t i = 0; i < COUNT(sizes); i++) {
    char* blocks[] = {allocate(kind, device, sizes[i]), allocate(kind, device, sizes[i])};
    for (size_t j = 0; j < COUNT(blocks); j++) {
      size_t usable = 0;
      SUCCEEDS(ompmem_pool_usable_size(pool, blocks[j], &usable));
      check_all_of(blocks[j], usable, kind, device, pool);
      SUCCEEDS(ompmem_free(blocks[j]));
    }
  }
}

static void pins_are_known(void) {
  char* range = map_pages(3) + 100;
  SUCCEEDS(ompmem_pin(range + 8, 8, NULL));
  SUCCEEDS(ompmem_pin(range, 2 * PAGE, NULL));
  CHECK(query(range + 8).base == range);
  check_all_of(range, 2 * PAGE, OMPMEM_KIND_PINNED, OMPMEM_HOST, NULL);
  check_unknown(range - 1);
  check_unknown(range + 2 * PAGE);
  SUCCEEDS(ompmem_unpin(range, 2 * PAGE));
  check_unknown(range);
}

static void a_pinned_block_of_a_pageable_pool_is_pinned(void) {
  char* block = allocate(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST, 3 * PAGE);
  SUCCEEDS(ompmem_pin(block, 3 * PAGE, NULL));
  CHECK(query(block + PAGE).kind == OMPMEM_KIND_PINNED && query(block + PAGE).base == block);
  SUCCEEDS(ompmem_unpin(block, 3 * PAGE));
  CHECK_EQ(query(block + PAGE).kind, OMPMEM_KIND_PAGEABLE);
  SUCCEEDS(ompmem_free(block));
}

static void cudas_own_allocations_are_known(void) {
  enum { SIZE = 10000, ATTACH_GLOBAL = 1 };
  char *pinned = NULL, *managed = NULL, *device = NULL;
  enter_cuda(1);
  CHECK_EQ(CUDA_CALL(cuMemHostAlloc, (char**, size_t, unsigned), &pinned, SIZE, 0), 0);
  CHECK_EQ(CUDA_CALL(cuMemAllocManaged, (char**, size_t, unsigned), &managed, SIZE, ATTACH_GLOBAL),
           0);
  CHECK_EQ(CUDA_CALL(cuMemAlloc_v2, (char**, size_t), &device, SIZE), 0);
  check_all_of(pinned, SIZE, OMPMEM_KIND_PINNED, OMPMEM_HOST, NULL);
  check_all_of(managed, SIZE, OMPMEM_KIND_USM, 1, NULL);
  check_all_of(device, SIZE, OMPMEM_KIND_DEVICE, 1, NULL);
  SUCCEEDS(ompmem_prefetch(managed, SIZE, 0));
  CHECK_EQ(sim()->call_count("cuMemPrefetchAsync"), 1);
  CHECK_EQ(CUDA_CALL(cuMemFree_v2, (char*), device), 0);
  check_unknown(device);
}

static int allocate_from_pool(uint64_t pool, void* device) {
  enum { SEGMENT = 0, GLOBAL = 0 };
  int segment = -1;
  CHECK_EQ(HSA_CALL(hsa_amd_memory_pool_get_info, (uint64_t, int, void*), pool, SEGMENT, &segment),
           0);
  if (segment != GLOBAL) return 0;
  char* memory = NULL;
  CHECK_EQ(HSA_CALL(hsa_amd_memory_pool_allocate, (uint64_t, size_t, uint32_t, char**), pool,
                    2 * PAGE, 0, &memory),
           0);
  const int owner = *(int*)device;
  check_all_of(memory, 2 * PAGE, owner == OMPMEM_HOST ? OMPMEM_KIND_PINNED : OMPMEM_KIND_DEVICE,
               owner, NULL);
  return 0;
}

static void hsas_own_allocations_are_known(void) {
  for (int device = OMPMEM_HOST; device < 2; device++) {
    const uint64_t before = sim()->call_count("hsa_amd_memory_pool_allocate");
    CHECK_EQ(
        HSA_CALL(hsa_amd_agent_iterate_memory_pools, (uint64_t, int (*)(uint64_t, void*), void*),
                 hsa_agent_of(device), allocate_from_pool, &device),
        0);
    CHECK(sim()->call_count("hsa_amd_memory_pool_allocate") > before);
  }
}

int main(void) {
  unknown_addresses_are_pageable();
  blocks_are_known(OMPMEM_KIND_PAGEABLE, OMPMEM_HOST);
  blocks_are_known(OMPMEM_KIND_PINNED, OMPMEM_HOST);
  pins_are_known();
  a_pinned_block_of_a_pageable_pool_is_pinned();
  if (on_mlock()) return 0;

  for (int device = 0; device < 2; device++) {
    blocks_are_known(OMPMEM_KIND_USM, device);
    blocks_are_known(OMPMEM_KIND_DEVICE, device);
  }
  char* registered = map_pages(2) + 100;
  pin_directly(registered, PAGE);
  if (on_hsa() && !getenv("OMPMEM_SIM_HSA_ALIASED_LOCKS"))
    check_unknown(registered);  // The runtime keeps no record of a lock through SVM.
  else
    check_all_of(registered, PAGE, OMPMEM_KIND_PINNED, OMPMEM_HOST, NULL);
  (on_hsa() ? hsas_own_allocations_are_known : cudas_own_allocations_are_known)();
  return 0;
}
