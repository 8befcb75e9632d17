// Who may access an allocation, and questions about addresses.

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

// The header lets the structure grow, so an older client may lack the last members.
constexpr size_t shortest_pointer_info = offsetof(hsa_amd_pointer_info_t, agentOwner);

std::vector<hsa_agent_t> agents_with_access(const Topology& topology,
                                            const sim::Allocation& allocation) {
  std::vector<hsa_agent_t> agents;
  for (const Agent& agent : topology.agents)
    if (agent.is_gpu() ? (allocation.accessible & agent.device_bit()) != 0
                       : allocation.kind == SIM_PINNED)
      agents.push_back(agent.handle);
  return agents;
}

hsa_amd_pointer_info_t describe(const sim::Allocation& allocation, const Pool& pool) {
  hsa_amd_pointer_info_t info{};
  info.type = HSA_EXT_POINTER_TYPE_HSA;
  info.agentBaseAddress = reinterpret_cast<void*>(allocation.base);
  info.hostBaseAddress = allocation.kind == SIM_PINNED ? info.agentBaseAddress : nullptr;
  info.sizeInBytes = allocation.size;
  info.agentOwner = pool.owner.handle;
  info.global_flags = pool.global_flags;
  return info;
}

hsa_amd_pointer_info_t describe(const sim::Allocation& allocation, const Origin& origin) {
  hsa_amd_pointer_info_t info{};
  info.type = origin.type;
  info.agentBaseAddress = reinterpret_cast<void*>(allocation.base);
  info.sizeInBytes = allocation.size;
  info.agentOwner = origin.owner;
  return info;
}

hsa_amd_pointer_info_t describe_lock(const sim::Allocation& lock, const Topology& topology) {
  hsa_amd_pointer_info_t info{};
  info.type = HSA_EXT_POINTER_TYPE_LOCKED;
  info.agentBaseAddress = reinterpret_cast<void*>(lock.alias);
  info.hostBaseAddress = reinterpret_cast<void*>(lock.base);
  info.sizeInBytes = lock.size;
  info.agentOwner = topology.agents.front().handle;
  info.global_flags = lock.flags == SIM_FINE_GRAINED
                          ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED
                          : HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
  return info;
}

// The flags of an unknown pointer mean nothing, so these mislead a client that reads them.
hsa_amd_pointer_info_t describe_unknown() {
  hsa_amd_pointer_info_t info{};
  info.type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  info.global_flags = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  return info;
}

}  // namespace

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t* agents,
                                         const uint32_t* flags, const void* ptr) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (num_agents == 0 || agents == nullptr) return call.bad_argument("no agent is listed");
  if (flags != nullptr) return call.bad_argument("the flags are reserved");
  const auto found = call.runtime().pool_of.find(reinterpret_cast<uintptr_t>(ptr));
  if (found == call.runtime().pool_of.end())
    return call.bad_argument("the address is not the start of a live allocation");

  const Pool& pool = *found->second;
  unsigned devices = pool.owner.device_bit();
  for (const hsa_agent_t handle : std::span(agents, num_agents)) {
    const Agent* agent = call.topology().find(handle);
    if (agent == nullptr) return call.bad_agent();
    if (pool.access_by(*agent) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
      return call.bad_argument("an agent may never access the pool");
    devices |= agent->device_bit();
  }
  call.state->memory.allow_devices(found->first, devices);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void* ptr, hsa_amd_pointer_info_t* info,
                                  void* (*alloc)(size_t), uint32_t* num_agents_accessible,
                                  hsa_agent_t** accessible) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (ptr == nullptr || info == nullptr) return call.null_argument();
  if (info->size < shortest_pointer_info) return call.bad_argument("the size of info is not set");

  hsa_amd_pointer_info_t result = describe_unknown();
  std::vector<hsa_agent_t> agents;
  const auto address = reinterpret_cast<uintptr_t>(ptr);
  if (const auto locks = describe_locks(call.runtime(), {address, address + 1});
      !locks.empty() && !call.topology().locks_by_svm) {
    result = describe_lock(locks.front(), call.topology());
    agents = agents_with_access(call.topology(), locks.front());
  } else if (const auto* allocation = call.state->memory.find(address)) {
    const Runtime& runtime = call.runtime();
    if (const auto pool = runtime.pool_of.find(allocation->base); pool != runtime.pool_of.end())
      result = describe(*allocation, *pool->second);
    else if (runtime.origin_of.contains(allocation->base))
      result = describe(*allocation, runtime.origin_of.at(allocation->base));
    agents = agents_with_access(call.topology(), *allocation);
  }
  result.size = std::min<uint32_t>(info->size, sizeof result);
  std::memcpy(info, &result, result.size);
  if (alloc == nullptr || num_agents_accessible == nullptr || accessible == nullptr)
    return HSA_STATUS_SUCCESS;

  void* list = nullptr;
  if (!agents.empty()) {
    call.state.unlocked([&] { list = alloc(agents.size() * sizeof(hsa_agent_t)); });
    if (list == nullptr) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    std::copy(agents.begin(), agents.end(), static_cast<hsa_agent_t*>(list));
  }
  *accessible = static_cast<hsa_agent_t*>(list);
  *num_agents_accessible = agents.size();
  return HSA_STATUS_SUCCESS;
}
