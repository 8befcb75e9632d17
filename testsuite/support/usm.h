// Proof of unified shared memory from the driver's side, never from ompmem's.
#ifndef OMPMEM_TESTSUITE_SUPPORT_USM_H
#define OMPMEM_TESTSUITE_SUPPORT_USM_H

#include "testsuite/support/pinning.h"

// NOLINTBEGIN(modernize-*): this header is C.

// What the simulated driver calls USM. Without SVM, HSA's is pinned memory.
static inline enum sim_kind usm_kind(void) {
  const char* svm = getenv("OMPMEM_SIM_HSA_SVM");
  return on_hsa() && svm != NULL && equals(svm, "none") ? SIM_PINNED : SIM_MANAGED;
}

// False for NULL, and always without a device. Too slow on HSA to ask of very many blocks.
static inline bool is_usm(void* block, size_t size) {
  if (block == NULL || on_mlock()) return false;
  if (on_simulator()) return sim_has(sim(), usm_kind(), block, size);
  if (on_hsa()) return hsa_has_shared(block, size);
  CHECK_EQ(CUDA_CALL(cuInit, (unsigned), 0), 0);
  return cuda_has_managed(block, size);
}

// Usable memory that is neither USM nor pinned.
static inline bool is_plain(void* block, size_t size) {
  return !is_usm(block, 1) && is_ordinary(block, size);
}

// What a request for USM must give: USM with a GPU, and plain memory without.
static inline bool is_shared(void* block, size_t size) {
  return on_mlock() ? is_plain(block, size) : is_usm(block, size);
}

// All USM of the simulated driver, in use or not.
static inline size_t usm_bytes(void) { return sim()->live(usm_kind()).bytes; }

// Skips the test if the program has a libgomp that was built without the backend's plugin.
static inline void require_device(void) {
  int (*count)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_num_devices");
  if (!on_mlock() && count != NULL && count() == 0) unsupported("libgomp sees no device");
}

// NOLINTEND(modernize-*)

#endif
