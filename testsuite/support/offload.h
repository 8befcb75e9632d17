// What a target construct cost and what its kernel got. Only the simulated driver can tell, so on
// a real GPU and without a device these checks pass, and a test rests on its results.
#ifndef OMPMEM_TESTSUITE_SUPPORT_OFFLOAD_H
#define OMPMEM_TESTSUITE_SUPPORT_OFFLOAD_H

#include "testsuite/support/allocators.h"
#include "testsuite/support/usm.h"

// NOLINTBEGIN(modernize-*): this header is C.

// An array of ITEMS ints dwarfs the argument arrays and descriptors that libgomp also copies.
enum { ITEMS = 16384, PAYLOAD = ITEMS * sizeof(int) };

// The driver under libgomp's nvptx plugin, if it is the simulated one.
static inline const struct sim_driver* watcher(void) {
  return on_mlock() ? NULL : sim_driver_named(CUDA_LIBRARY);
}

// Without a device, the host is device 0.
static inline int devices_to_test(void) {
  return on_mlock() ? 1 : omp_get_num_devices() > 1 ? 2 : 1;
}

static inline void* new_block(size_t size, bool shared) {
  void* block = omp_alloc(size, shared ? ompx_unified_shared_mem_alloc : ompx_host_mem_alloc);
  CHECK(shared ? is_shared(block, size) : block != NULL);
  return block;
}

// Item i is i.
static inline int* numbered(void* block) {
  int* items = (int*)block;
  CHECK(items != NULL);
  for (int i = 0; i < ITEMS; i++) items[i] = i;
  return items;
}

static inline int* new_items(bool shared) { return numbered(new_block(PAYLOAD, shared)); }

static inline bool grew_by(const int* items, int amount) {
  for (int i = 0; i < ITEMS; i++) {
    if (items[i] != i + amount) return false;
  }
  return true;
}

static inline uint64_t bytes_copied(enum sim_direction direction) {
  return watcher()->bytes_copied(direction, SIM_PAGEABLE) +
         watcher()->bytes_copied(direction, SIM_PINNED) +
         watcher()->bytes_copied(direction, SIM_MANAGED);
}

// Whether so many payloads, and nothing of USM, went each way since the last call.
static inline bool copied(int to_device, int to_host) {
  if (watcher() == NULL) return true;
  const uint64_t sent = bytes_copied(SIM_HOST_TO_DEVICE),
                 fetched = bytes_copied(SIM_DEVICE_TO_HOST);
  const uint64_t of_usm = watcher()->bytes_copied(SIM_HOST_TO_DEVICE, SIM_MANAGED) +
                          watcher()->bytes_copied(SIM_DEVICE_TO_HOST, SIM_MANAGED);
  watcher()->reset_counts();
  if (sent / PAYLOAD == (uint64_t)to_device && fetched / PAYLOAD == (uint64_t)to_host &&
      sent % PAYLOAD < PAYLOAD / 8 && fetched % PAYLOAD < PAYLOAD / 8 && of_usm == 0) {
    return true;
  }
  fprintf(stderr, "bytes to the device: %ju, to the host: %ju, of USM: %ju\n", sent, fetched,
          of_usm);
  return false;
}

// Whether the last kernel ran on that device with that address among its arguments.
static inline bool kernel_got(int device, const void* address) {
  if (watcher() == NULL) return true;
  struct sim_launch launch;
  CHECK(watcher()->last_launch(&launch) && launch.ran);
  for (size_t i = 0; i < launch.argument_count; i++) {
    if (launch.arguments[i] == (uintptr_t)address) return launch.device == device;
  }
  return false;
}

// Whether a region saw the data where it should: USM in place, and all else in the device's
// memory. A simulated kernel could follow any pointer, so a right result does not prove this.
static inline bool saw(uintptr_t seen, int device, const void* data, bool shared) {
  if (shared || on_mlock()) return seen == (uintptr_t)data;
  if (seen == 0 || seen == (uintptr_t)data) return false;
  // The copy may be gone by now.
  const int owner = watcher() != NULL ? watcher()->query((void*)seen).device : SIM_NO_DEVICE;
  return owner == device || owner == SIM_NO_DEVICE;
}

// NOLINTEND(modernize-*)

#endif
