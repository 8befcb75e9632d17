// The machine as the HSA runtime describes it.
#pragma once

#include <optional>

#include "plugin/hsa/runtime.h"

namespace ompmem::hsa {

struct Topology {
  static constexpr unsigned kMostGpus = 64;
  hsa_agent_t gpus[kMostGpus];
  unsigned gpu_count;

  // Fine-grained, not meant for kernel arguments, and open to every GPU.
  std::optional<hsa_amd_memory_pool_t> host_pool;

  bool has_svm;
  bool svm_is_open_by_default;

  // -1 for an agent that is no GPU.
  int ordinal_of(hsa_agent_t agent) const;
};

// Starts the runtime, for good. No GPU is counted if anything fails.
Topology discover_topology();

}  // namespace ompmem::hsa
