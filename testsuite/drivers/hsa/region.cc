// Regions, which are the core API's view of the pools.

#include <vector>

#include "testsuite/drivers/hsa/call.h"
#include "testsuite/drivers/hsa/pool.h"

using namespace sim::hsa;

namespace {

static_assert(int{HSA_REGION_SEGMENT_GLOBAL} == HSA_AMD_SEGMENT_GLOBAL &&
              int{HSA_REGION_SEGMENT_GROUP} == HSA_AMD_SEGMENT_GROUP &&
              int{HSA_REGION_GLOBAL_FLAG_KERNARG} == HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);

const Pool* pool_behind(const Call& call, hsa_region_t region) {
  return call.topology().find(hsa_amd_memory_pool_t{region.handle});
}

hsa_status_t bad_region(Call& call) {
  return call.misuse(HSA_STATUS_ERROR_INVALID_REGION, "no such region");
}

}  // namespace

// Only the first GPU lists its own memory, so the others' coarse-grained region is the host's.
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent,
                                       hsa_status_t (*callback)(hsa_region_t, void*), void* data) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  const Agent* found = call.topology().find(agent);
  if (found == nullptr) return call.bad_agent();

  std::vector<hsa_region_t> regions;
  for (const Pool& pool : call.topology().pools)
    if (found->device == 0 && pool.owner.device == 0) regions.push_back({pool.handle.handle});
  for (const uint32_t grain :
       {HSA_REGION_GLOBAL_FLAG_FINE_GRAINED, HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED})
    for (const Pool& pool : call.topology().pools)
      if (!pool.owner.is_gpu() && (pool.global_flags & grain) != 0)
        regions.push_back({pool.handle.handle});
  return call.visit(regions, callback, data);
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void* value) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  const Pool* pool = pool_behind(call, region);
  if (pool == nullptr) return bad_region(call);
  if (value == nullptr) return call.null_argument();

  const auto as = [&](hsa_amd_memory_pool_info_t of_pool) {
    return describe_pool(call, *pool, of_pool, value);
  };
  switch (attribute) {
    case HSA_REGION_INFO_SEGMENT: return as(HSA_AMD_MEMORY_POOL_INFO_SEGMENT);
    case HSA_REGION_INFO_GLOBAL_FLAGS: return as(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
    case HSA_REGION_INFO_SIZE: return as(HSA_AMD_MEMORY_POOL_INFO_SIZE);
    case HSA_REGION_INFO_ALLOC_MAX_SIZE: return as(HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE);
    case HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED:
      return as(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED);
    case HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE:
      return as(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE);
    case HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT:
      return as(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT);
    default: return unknown_attribute;
  }
}

// Unlike a pool's, the host memory of a region is open to the GPUs from the start.
hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void** ptr) {
  Call call(__func__);
  spoil(ptr);
  if (call.refused()) return call.refusal();
  const Pool* pool = pool_behind(call, region);
  if (pool == nullptr) return bad_region(call);
  const unsigned devices = pool->owner.is_gpu()
                               ? pool->owner.device_bit()
                               : call.machine().all_devices() & ~pool->barred_devices;
  const hsa_status_t status = allocate_from(call, *pool, size, devices, ptr);
  if (status == HSA_STATUS_SUCCESS)
    call.runtime().from_regions.insert(reinterpret_cast<uintptr_t>(*ptr));
  return status;
}

hsa_status_t hsa_memory_free(void* ptr) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (ptr == nullptr) return HSA_STATUS_SUCCESS;
  const auto base = reinterpret_cast<uintptr_t>(ptr);
  if (!call.runtime().from_regions.contains(base))
    return call.bad_argument("the address is not one that hsa_memory_allocate gave");
  return give_back(call, base);
}

// The runtime moves nothing and changes nobody's access.
hsa_status_t hsa_memory_assign_agent(void* ptr, hsa_agent_t agent, hsa_access_permission_t access) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  const auto base = reinterpret_cast<uintptr_t>(ptr);
  if (!call.runtime().from_regions.contains(base))
    return call.bad_argument("the address is not one that hsa_memory_allocate gave");
  if (access < HSA_ACCESS_PERMISSION_RO || access > HSA_ACCESS_PERMISSION_RW)
    return call.bad_argument("no such permission");
  const Agent* owner = call.topology().find(agent);
  if (owner == nullptr) return call.bad_agent();
  const sim::Allocation& allocation = *call.state->memory.find(base);
  if (owner->is_gpu() ? (allocation.accessible & owner->device_bit()) == 0
                      : allocation.kind == SIM_DEVICE)
    return call.bad_argument("the agent has no access to the region");
  return HSA_STATUS_SUCCESS;
}
