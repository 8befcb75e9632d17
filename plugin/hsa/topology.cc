#include "plugin/hsa/topology.h"

#include <algorithm>
#include <span>

#include "plugin/last_error.h"
#include "plugin/pci_node.h"

namespace ompmem::hsa {
namespace {

// `iterate` is one of the runtime's walks, short of its callback and data.
template <class Item, class Iterate, class Visit>
hsa_status_t for_each(Iterate iterate, Visit visit) {
  return iterate(
      [](Item item, void* data) {
        (*static_cast<Visit*>(data))(item);
        return HSA_STATUS_SUCCESS;
      },
      &visit);
}

template <class Visit>
bool for_each_agent(hsa_device_type_t wanted, Visit visit) {
  const auto filter = [&](hsa_agent_t agent) {
    hsa_device_type_t type{};
    if (OMPMEM_HSA_TRY(hsa_agent_get_info, agent, HSA_AGENT_INFO_DEVICE, &type) && type == wanted)
      visit(agent);
  };
  return succeeded("hsa_iterate_agents",
                   for_each<hsa_agent_t>(runtime()->hsa_iterate_agents, filter));
}

// Zero if the runtime does not answer.
template <class Value>
Value pool_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute) {
  Value value{};
  return OMPMEM_HSA_TRY(hsa_amd_memory_pool_get_info, pool, attribute, &value) ? value : Value{};
}

template <class Value>
std::optional<Value> agent_info(hsa_agent_t agent, int attribute) {
  Value value{};
  const hsa_status_t status =
      runtime()->hsa_agent_get_info(agent, static_cast<hsa_agent_info_t>(attribute), &value);
  return status == HSA_STATUS_SUCCESS ? std::optional(value) : std::nullopt;
}

bool system_flag(hsa_system_info_t attribute) {
  bool value = false;
  return runtime()->hsa_system_get_info(attribute, &value) == HSA_STATUS_SUCCESS && value;
}

// Zero for a pool that gives no global memory.
uint32_t global_flags(hsa_amd_memory_pool_t pool) {
  if (pool_info<hsa_amd_segment_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT) !=
          HSA_AMD_SEGMENT_GLOBAL ||
      !pool_info<bool>(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED))
    return 0;
  return pool_info<uint32_t>(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
}

template <class Suits>
std::optional<hsa_amd_memory_pool_t> first_pool(hsa_agent_t agent, Suits suits) {
  const auto pools = [=](auto callback, void* data) {
    return runtime()->hsa_amd_agent_iterate_memory_pools(agent, callback, data);
  };
  std::optional<hsa_amd_memory_pool_t> found;
  for_each<hsa_amd_memory_pool_t>(pools, [&](hsa_amd_memory_pool_t pool) {
    if (!found && suits(pool)) found = pool;
  });
  return found;
}

bool suits_device_memory(hsa_amd_memory_pool_t pool) {
  return (global_flags(pool) & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED) != 0;
}

bool suits_host_memory(hsa_amd_memory_pool_t pool, std::span<const hsa_agent_t> gpus) {
  const uint32_t flags = global_flags(pool);
  const auto may_access = [&](hsa_agent_t gpu) {
    hsa_amd_memory_pool_access_t access{};
    return OMPMEM_HSA_TRY(hsa_amd_agent_memory_pool_get_info, gpu, pool,
                          HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access) &&
           access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  };
  return (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0 &&
         (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) == 0 &&
         std::ranges::all_of(gpus, may_access);
}

}  // namespace

constinit Topology topology{};

bool Topology::has_device(int ordinal) const {
  if (ordinal >= 0 && ordinal < static_cast<int>(gpu_count)) return true;
  plugin::set_last_error("there is no device %d", ordinal);
  return false;
}

bool Topology::has_host_pool() const {
  if (!host_pool) plugin::set_last_error("no fine-grained host memory pool is open to every GPU");
  return host_pool.has_value();
}

bool Topology::is_cpu(hsa_agent_t agent) const {
  return std::ranges::count(cpus, cpus + cpu_count, agent.handle, &hsa_agent_t::handle) != 0;
}

int Topology::ordinal_of(hsa_agent_t agent) const {
  const hsa_agent_t* gpu =
      std::ranges::find(gpus, gpus + gpu_count, agent.handle, &hsa_agent_t::handle);
  return gpu != gpus + gpu_count ? static_cast<int>(gpu - gpus) : -1;
}

int Topology::node_of(int ordinal) const {
  constexpr int kNearestCpu = 0xA113;  // HSA_AMD_AGENT_INFO_NEAREST_CPU, which ROCr 5.2 lacks.
  if (const auto nearest = agent_info<hsa_agent_t>(gpus[ordinal], kNearestCpu))
    if (const auto node = agent_info<uint32_t>(*nearest, HSA_AGENT_INFO_NODE))
      return static_cast<int>(*node);
  const auto domain = agent_info<uint32_t>(gpus[ordinal], HSA_AMD_AGENT_INFO_DOMAIN);
  const auto place = agent_info<uint32_t>(gpus[ordinal], HSA_AMD_AGENT_INFO_BDFID);
  if (!place) return -1;
  return plugin::pci_node(domain.value_or(0), *place >> 8 & 0xff, *place >> 3 & 0x1f, *place & 7);
}

Topology discover_topology() {
  Topology found{};
  if (!start_runtime()) return {};
  const auto add_gpu = [&](hsa_agent_t gpu) {
    if (found.gpu_count < Topology::kMostGpus) found.gpus[found.gpu_count++] = gpu;
  };
  if (!for_each_agent(HSA_DEVICE_TYPE_GPU, add_gpu)) return {};
  if (found.gpu_count == 0) {
    plugin::set_last_error("the HSA runtime sees no GPU");
    return {};
  }
  const auto suits = [&](hsa_amd_memory_pool_t pool) {
    return suits_host_memory(pool, {found.gpus, found.gpu_count});
  };
  for_each_agent(HSA_DEVICE_TYPE_CPU, [&](hsa_agent_t cpu) {
    if (found.cpu_count < Topology::kMostCpus) found.cpus[found.cpu_count++] = cpu;
    const std::optional<hsa_amd_memory_pool_t> pool = first_pool(cpu, suits);
    if (!found.host_pool) found.host_pool = pool;
    const std::optional<uint32_t> node = agent_info<uint32_t>(cpu, HSA_AGENT_INFO_NODE);
    if (node && *node < Topology::kMostCpus) found.node_pools[*node] = pool;
  });
  for (unsigned gpu = 0; gpu < found.gpu_count; ++gpu)
    found.device_pools[gpu] = first_pool(found.gpus[gpu], suits_device_memory);
  found.has_svm =
      runtime()->hsa_amd_svm_attributes_set && system_flag(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED);
  found.svm_is_open_by_default =
      found.has_svm && system_flag(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT);
  return found;
}

}  // namespace ompmem::hsa
