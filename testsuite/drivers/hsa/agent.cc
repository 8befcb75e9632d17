// Finding agents and their pools, and the properties of agents.

#include <array>
#include <cstdio>
#include <vector>

#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

constexpr int nearest_cpu_attribute = 0xA113;  // Newer than the header.

using Name = std::array<char, 64>;

Name name_of(const Agent& agent) {
  Name name{};
  std::snprintf(name.data(), name.size(), "%s", agent.name.c_str());
  return name;
}

}  // namespace

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  std::vector<hsa_agent_t> handles;
  handles.reserve(call.topology().agents.size());
  for (const Agent& agent : call.topology().agents) handles.push_back(agent.handle);
  return call.visit(handles, callback, data);
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  if (call.topology().find(agent) == nullptr) return call.bad_agent();
  std::vector<hsa_amd_memory_pool_t> handles;
  for (const Pool& pool : call.topology().pools)
    if (pool.owner.handle.handle == agent.handle) handles.push_back(pool.handle);
  return call.visit(handles, callback, data);
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  const Agent* found = call.topology().find(agent);
  if (found == nullptr) return call.bad_agent();
  if (value == nullptr) return call.null_argument();

  const bool gpu = found->is_gpu();
  switch (static_cast<int>(attribute)) {
    case HSA_AGENT_INFO_NAME: return answer(value, name_of(*found));
    case HSA_AGENT_INFO_VENDOR_NAME: return answer(value, gpu ? Name{"AMD"} : Name{"CPU"});
    case HSA_AGENT_INFO_FEATURE:
      return answer(value,
                    gpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : HSA_AGENT_FEATURE_AGENT_DISPATCH);
    case HSA_AGENT_INFO_DEVICE:
      return answer(value, gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_QUEUE_TYPE: return answer<hsa_queue_type32_t>(value, HSA_QUEUE_TYPE_MULTI);
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE: return answer<uint32_t>(value, gpu ? fewest_packets : 0);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE: return answer<uint32_t>(value, gpu ? most_packets : 0);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: return answer<uint32_t>(value, found->node);
    case HSA_AMD_AGENT_INFO_DOMAIN: return answer<uint32_t>(value, 0);
    case HSA_AMD_AGENT_INFO_BDFID:
      return answer<uint32_t>(value,
                              gpu ? (1 + call.machine().physical_numbers[found->device]) << 8 : 0);
    case nearest_cpu_attribute:
      if (call.machine().host_node < 0) return unknown_attribute;
      return answer(value, call.topology().agents.at(call.machine().host_node).handle);
    default: return unknown_attribute;
  }
}
