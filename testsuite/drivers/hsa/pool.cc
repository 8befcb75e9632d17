// The properties of pools, and allocating from them.

#include "testsuite/drivers/hsa/pool.h"

#include <algorithm>

#include "testsuite/drivers/common/pages.h"

using namespace sim::hsa;

namespace {

constexpr size_t host_pool_size = size_t{64} << 30;
constexpr size_t group_pool_size = size_t{64} << 10;

// A capacity does not shrink a pool, so that exceeding it reports out-of-memory.
size_t size_of(const Pool& pool) {
  if (!pool.can_allocate()) return group_pool_size;
  return pool.owner.is_gpu() ? sim::Memory::device_size : host_pool_size;
}

bool is_accessible_by_all(const Topology& topology, const Pool& pool) {
  return std::none_of(topology.agents.begin(), topology.agents.end(), [&](const Agent& agent) {
    return pool.access_by(agent) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  });
}

unsigned sim_flags(const Pool& pool) {
  const auto flag = [&](uint32_t ours, unsigned theirs) {
    return (pool.global_flags & ours) != 0 ? theirs : 0;
  };
  return flag(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT, SIM_KERNARG) |
         flag(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, SIM_FINE_GRAINED) |
         flag(HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, SIM_COARSE_GRAINED);
}

}  // namespace

hsa_status_t sim::hsa::describe_pool(const Call& call, const Pool& pool,
                                     hsa_amd_memory_pool_info_t attribute, void* value) {
  const auto if_allocatable = [&](size_t size) {
    return answer<size_t>(value, pool.can_allocate() ? size : 0);
  };
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT: return answer(value, pool.segment);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer<uint32_t>(value, pool.global_flags);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE: return answer<size_t>(value, size_of(pool));
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
      return answer<bool>(value, pool.can_allocate());
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE: return if_allocatable(sim::page_size());
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
      return if_allocatable(call.machine().misalign ? sim::Memory::weakest_alignment
                                                    : sim::page_size());
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: return if_allocatable(size_of(pool));
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
      return answer<bool>(value, is_accessible_by_all(call.topology(), pool));
    default: return unknown_attribute;
  }
}

hsa_status_t sim::hsa::allocate_from(Call& call, const Pool& pool, size_t size, unsigned devices,
                                     void** result) {
  if (result == nullptr) return call.null_argument();
  if (size == 0) return call.bad_argument("the size is zero");
  if (!pool.can_allocate())
    return call.misuse(HSA_STATUS_ERROR_INVALID_ALLOCATION, "the pool does not allow allocation");
  if (size > size_of(pool)) return HSA_STATUS_ERROR_INVALID_ALLOCATION;

  const sim::Allocation* allocation =
      call.state->memory.allocate({.kind = pool.owner.is_gpu() ? SIM_DEVICE : SIM_PINNED,
                                   .size = sim::page_ceiling(size),
                                   .device = pool.owner.device,
                                   .owner = &call.runtime(),
                                   .flags = sim_flags(pool),
                                   .accessible = devices,
                                   .host_node = static_cast<int>(pool.owner.node)},
                                  call.machine().misalign);
  if (allocation == nullptr) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  call.runtime().pool_of[allocation->base] = &pool;
  *result = reinterpret_cast<void*>(allocation->base);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t sim::hsa::give_back(Call& call, uintptr_t base) {
  // Unlike CUDA's, this free waits for nothing.
  if (call.state->work.uses({base, call.state->memory.find(base)->size}))
    return call.bad_argument("pending work uses the allocation");
  call.runtime().pool_of.erase(base);
  call.runtime().from_regions.erase(base);
  // The runtime has dropped its record and the GPUs' mappings before the kernel can object.
  if (sim::integer_setting("OMPMEM_SIM_HSA_BUSY_FREES", 0) != 0) {
    call.state->memory.allow_devices(base, 0);
    return HSA_STATUS_ERROR;
  }
  call.state->memory.release(base);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  const Pool* pool = call.topology().find(memory_pool);
  if (pool == nullptr) return call.bad_pool();
  if (value == nullptr) return call.null_argument();
  return describe_pool(call, *pool, attribute, value);
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent,
                                                hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* value) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  const Agent* user = call.topology().find(agent);
  if (user == nullptr) return call.bad_agent();
  const Pool* pool = call.topology().find(memory_pool);
  if (pool == nullptr) return call.bad_pool();
  if (value == nullptr) return call.null_argument();
  if (attribute != HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) return unknown_attribute;
  return answer(value, pool->access_by(*user));
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
                                          uint32_t flags, void** ptr) {
  Call call(__func__);
  spoil(ptr);
  if (call.refused()) return call.refusal();
  if (flags != 0) return call.bad_argument("the flags are reserved");
  const Pool* pool = call.topology().find(memory_pool);
  if (pool == nullptr) return call.bad_pool();
  return allocate_from(call, *pool, size, pool->owner.device_bit(), ptr);
}

hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  const auto base = reinterpret_cast<uintptr_t>(ptr);
  if (!call.runtime().pool_of.contains(base))
    return call.bad_argument("the address is not the start of a live allocation");
  if (call.runtime().from_regions.contains(base))
    return call.bad_argument("the address is one that hsa_memory_allocate gave");
  return give_back(call, base);
}
