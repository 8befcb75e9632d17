// The machine as the HSA runtime describes it.
#pragma once

#include <optional>

#include "plugin/hsa/runtime.h"

namespace ompmem::hsa {

struct Topology {
  static constexpr unsigned kMostGpus = 64;
  hsa_agent_t gpus[kMostGpus];
  unsigned gpu_count;

  static constexpr unsigned kMostCpus = 64;
  hsa_agent_t cpus[kMostCpus];
  unsigned cpu_count;

  // Fine-grained, not meant for kernel arguments, and open to every GPU.
  std::optional<hsa_amd_memory_pool_t> host_pool;

  // The like of each CPU agent. The driver numbers those as the kernel does its NUMA nodes.
  std::optional<hsa_amd_memory_pool_t> node_pools[kMostCpus];

  // Each GPU's own coarse-grained memory.
  std::optional<hsa_amd_memory_pool_t> device_pools[kMostGpus];

  bool has_svm;
  bool svm_is_open_by_default;

  // If not, the last error says so.
  bool has_device(int ordinal) const;
  bool has_host_pool() const;

  bool is_cpu(hsa_agent_t agent) const;

  // The NUMA node closest to a GPU, or -1.
  int node_of(int ordinal) const;

  // -1 for an agent that is no GPU.
  int ordinal_of(hsa_agent_t agent) const;
};

// Set once, by GOMP_OFFLOAD_get_num_devices.
extern Topology topology;

// Starts the runtime, for good. No GPU is counted if anything fails.
Topology discover_topology();

}  // namespace ompmem::hsa
