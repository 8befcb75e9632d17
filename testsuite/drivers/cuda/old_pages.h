// A registration holds the pages that it found, not the addresses.  With OMPMEM_SIM_CUDA_OLD_PAGES
// the driver notices when the client has lost those: by unmapping them, or by a fork, after which
// older kernels give the parent new pages as it writes.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_OLD_PAGES_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_OLD_PAGES_H

#include "testsuite/drivers/common/memory.h"

namespace sim::cuda {

// Call both with the state locked.
void note_registration(const Allocation& registration);
bool has_old_pages(const Allocation* allocation, uintptr_t address, size_t size);

}  // namespace sim::cuda

#endif
