// The calls of the simulated drivers by their purpose, for tests that apply to every vendor.
#ifndef OMPMEM_TESTSUITE_SUPPORT_DRIVER_CALLS_H
#define OMPMEM_TESTSUITE_SUPPORT_DRIVER_CALLS_H

#include "testsuite/support/usm.h"

// NOLINTBEGIN(modernize-*): this header is C.

enum { HSA_GENERIC_ERROR = 0x1000, MILLISECONDS_UNTIL_HUNG = 60000 };

// The purpose is pin, unpin, share or unshare. NULL for unsharing SVM, which takes only munmap.
static inline const char* call_to(const char* purpose) {
  const bool frees = purpose[0] == 'u', shares = strstr(purpose, "share") != NULL;
  if (!on_hsa() && shares) return frees ? "cuMemFree" : "cuMemAllocManaged";
  if (!on_hsa()) return frees ? "cuMemFreeHost" : "cuMemHostAlloc";
  if (shares && usm_kind() == SIM_MANAGED) return frees ? NULL : "hsa_amd_svm_attributes_set";
  return frees ? "hsa_amd_memory_pool_free" : "hsa_amd_memory_pool_allocate";
}

static inline void break_call(const char* name) {
  const int error = on_hsa() ? (int)HSA_GENERIC_ERROR : (int)CUDA_OPERATING_SYSTEM_ERROR;
  sim()->fail_call(name, error, 0, SIM_FOREVER);
}

static inline void mend_call(const char* name) { sim()->fail_call(name, 0, 0, 0); }

// NOLINTEND(modernize-*)

#endif
