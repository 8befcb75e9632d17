// What each mode must make of the program's own blocks.
#ifndef OMPMEM_TESTSUITE_MODES_MODES_H
#define OMPMEM_TESTSUITE_MODES_MODES_H

#include "testsuite/support/usm.h"

// NOLINTBEGIN(modernize-*): this header is C.

// The smallest block that the pinned mode takes from the driver.
#define LARGE (64 * KIB)

typedef bool block_test(void* block, size_t size);

// libgomp decides which devices there are. Without it, every GPU counts.
static inline bool has_usm_device(void) {
  int (*count_devices)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_num_devices");
  return !on_mlock() && (count_devices == NULL || count_devices() > 0);
}

// Memory that no driver handed out. Unlike is_plain, it may be locked.
static inline bool is_hosts(void* block, size_t size) {
  return block != NULL && (on_mlock() || (!is_usm(block, size) && !is_pinned(block, size)));
}

static inline bool is_unified(void* block, size_t size) {
  return has_usm_device() ? is_usm(block, size) : is_hosts(block, size);
}

// For the pinned mode, once the device is settled.
static inline bool is_drivers_if_large(void* block, size_t size) {
  return size >= LARGE && !on_mlock() ? is_pinned(block, size) : is_hosts(block, size);
}

// Keeps the compiler from dropping an allocation or reasoning about its block.
static inline void* hidden(void* block) { return (void*)address_of(block); }

// NOLINTEND(modernize-*)

#endif
