// Tells a simulated driver from a real one, even where its control interface is hidden.
#ifndef OMPMEM_TESTSUITE_SUPPORT_SIMULATED_H
#define OMPMEM_TESTSUITE_SUPPORT_SIMULATED_H

#include "testsuite/support/cuda_driver.h"
#include "testsuite/support/hsa_runtime.h"

static inline bool is_simulator(const char* soname) {
  void* library = open_library(soname, RTLD_LAZY);
  return dlsym(library, "ompmem_sim_driver") || dlsym(library, "ompmem_sim_sealed");
}

#endif
