// The plugin for AMD GPUs. All its pinned memory and USM is open to every GPU.
#include <ompmem/plugin.h>
#include <sys/mman.h>

#include <atomic>

#include "libgomp/numa/node_policy.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/process.h"
#include "libgomp/support/text.h"
#include "plugin/hsa/hints.h"
#include "plugin/hsa/pointers.h"
#include "plugin/hsa/records.h"
#include "plugin/hsa/topology.h"
#include "plugin/last_error.h"

using namespace ompmem;
using namespace ompmem::hsa;

namespace {

constexpr int kAccDeviceRadeon = 8;

constinit Records<ompmem_plugin_allocation> usm;

int node_for(const numa::NodePolicy& policy, const numa::NodeSet& nodes) {
  static constinit std::atomic<int> last_turn{-1};
  if (policy.interleaves()) return last_turn = nodes.after(last_turn);
  int own = -1;
  syscall(SYS_getcpu, nullptr, &own, nullptr);
  return nodes.has(own) ? own : nodes.first();
}

// A pool lies on its own node, whatever the thread's policy, so that is followed chunk by chunk.
hsa_amd_memory_pool_t pool_for_thread() {
  const std::optional<numa::NodePolicy> policy = numa::NodePolicy::of_thread();
  numa::NodeSet nodes;
  for (int node = 0; policy && node < int{Topology::kMostCpus}; ++node)
    if (topology.node_pools[node] && policy->nodes.has(node)) nodes.add(node);
  return *(nodes.count() == 0 ? topology.host_pool : topology.node_pools[node_for(*policy, nodes)]);
}

hsa_status_t pool_alloc(size_t size, void*& memory) {
  memory = nullptr;
  if (!topology.has_host_pool()) return HSA_STATUS_ERROR;
  void* allocated = nullptr;
  hsa_status_t status = allocate_from(pool_for_thread(), size, allocated);
  if (status != HSA_STATUS_SUCCESS) return status;
  // Each call replaces the set of agents, so all are named at once.
  status =
      runtime()->hsa_amd_agents_allow_access(topology.gpu_count, topology.gpus, nullptr, allocated);
  if (succeeded("hsa_amd_agents_allow_access", status))
    memory = allocated;
  else
    runtime()->hsa_amd_memory_pool_free(allocated);
  return status;
}

// Coarse-grained pages have one writer at a time, and unrelated blocks share pages.
std::optional<uint64_t> svm_grain() {
  constexpr char kName[] = "OMPMEM_HSA_COARSE_GRAINED";
  const char* value = secure_getenv(kName);
  const std::optional<bool> coarse = parse_switch(trimmed(value ? value : ""));
  if (coarse)
    return *coarse ? HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED : HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED;
  plugin::set_last_error("%s is \"%s\"; set it to 1 or 0", kName, value);
  return std::nullopt;
}

void* svm_alloc(size_t size) {
  const std::optional<uint64_t> grain = svm_grain();
  if (!grain) return nullptr;
  const size_t page = system_page_size();
  errno = ENOMEM;
  void* memory = size <= PTRDIFF_MAX ? os::map(align_up(size, page), page) : nullptr;
  if (!memory) {
    plugin::set_last_system_error("mmap");
    return nullptr;
  }
  hsa_amd_svm_attribute_pair_t attributes[1 + Topology::kMostGpus] = {
      {HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, *grain}};
  size_t count = 1;
  for (unsigned gpu = 0; gpu < topology.gpu_count && !topology.svm_is_open_by_default; ++gpu)
    attributes[count++] = {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, topology.gpus[gpu].handle};
  if (OMPMEM_HSA_TRY(hsa_amd_svm_attributes_set, memory, size, attributes, count)) return memory;
  munmap(memory, size);
  return nullptr;
}

bool release_usm(void* memory, size_t size) {
  if (!topology.has_svm) return pool_free(memory);
  wait_for_prefetches();
  if (munmap(memory, size) == 0) return true;
  plugin::set_last_system_error("munmap");
  return false;
}

}  // namespace

unsigned GOMP_OFFLOAD_version() { return OMPMEM_PLUGIN_VERSION; }

const char* GOMP_OFFLOAD_get_name() { return "hsa"; }

int GOMP_OFFLOAD_get_type() { return kAccDeviceRadeon; }

int GOMP_OFFLOAD_get_num_devices() {
  topology = discover_topology();
  return static_cast<int>(topology.gpu_count);
}

bool GOMP_OFFLOAD_can_page_lock(int) { return topology.host_pool.has_value(); }

int GOMP_OFFLOAD_host_node(int device) {
  return topology.has_device(device) ? topology.node_of(device) : -1;
}

bool GOMP_OFFLOAD_page_locked_host_alloc(void** memory, size_t size) {
  const hsa_status_t status = pool_alloc(size, *memory);
  return status == HSA_STATUS_SUCCESS || is_shortage(status);
}

bool GOMP_OFFLOAD_page_locked_host_free(void* memory) { return pool_free(memory); }

bool GOMP_OFFLOAD_can_share(int) { return topology.has_svm || topology.host_pool; }

void* GOMP_OFFLOAD_usm_alloc(int device, size_t size) {
  if (!topology.has_device(device)) return nullptr;
  void* memory = nullptr;
  if (topology.has_svm)
    memory = svm_alloc(size);
  else
    pool_alloc(size, memory);
  if (!memory || usm.add({OMPMEM_PLUGIN_USM, device, memory, size})) return memory;
  release_usm(memory, size);
  set_out_of_memory();
  return nullptr;
}

bool GOMP_OFFLOAD_usm_free(int, void* memory) {
  // The record goes first: once the memory is released, its address may be another thread's.
  const auto allocation = usm.remove(memory);
  if (allocation && allocation->base == memory && release_usm(memory, allocation->size))
    return true;
  if (!allocation || allocation->base != memory)
    plugin::set_last_error("%p is no unified shared allocation", memory);
  if (allocation) usm.add(*allocation);
  return false;
}

unsigned GOMP_OFFLOAD_coherence(int, ompmem_plugin_memory memory) {
  const bool is_fine_grained = memory == OMPMEM_PLUGIN_USM && topology.has_svm
                                   ? svm_grain() == uint64_t{HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED}
                                   : topology.host_pool.has_value();
  return is_fine_grained ? OMPMEM_PLUGIN_CONCURRENT | OMPMEM_PLUGIN_ATOMIC : 0;
}

bool GOMP_OFFLOAD_query_pointer(const void* address, ompmem_plugin_allocation* allocation) {
  *allocation =
      usm.find(address).value_or(ompmem_plugin_allocation{OMPMEM_PLUGIN_UNKNOWN, -1, nullptr, 0});
  if (allocation->memory == OMPMEM_PLUGIN_USM || topology.gpu_count == 0 || !address) return true;
  const std::optional<Description> found = describe(address);
  if (found) *allocation = found->allocation;
  return found.has_value();
}
