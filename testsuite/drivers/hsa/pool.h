// What the calls on pools and those on regions share.

#ifndef OMPMEM_TESTSUITE_DRIVERS_HSA_POOL_H
#define OMPMEM_TESTSUITE_DRIVERS_HSA_POOL_H

#include "testsuite/drivers/hsa/call.h"

namespace sim::hsa {

// The result of a failed allocation is undefined, so a client that looks for null is caught.
inline void spoil(void** result) {
  if (result != nullptr) *result = reinterpret_cast<void*>(0xbad);
}

hsa_status_t describe_pool(const Call& call, const Pool& pool, hsa_amd_memory_pool_info_t attribute,
                           void* value);

// `devices` has a bit for each GPU that may access the memory.
hsa_status_t allocate_from(Call& call, const Pool& pool, size_t size, unsigned devices,
                           void** result);

// The base must be that of a live allocation.
hsa_status_t give_back(Call& call, uintptr_t base);

}  // namespace sim::hsa

#endif
