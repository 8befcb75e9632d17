// The agents and memory pools of the simulated machine.

#ifndef OMPMEM_TESTSUITE_DRIVERS_HSA_TOPOLOGY_H
#define OMPMEM_TESTSUITE_DRIVERS_HSA_TOPOLOGY_H

#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <string>
#include <vector>

#include "testsuite/drivers/common/settings.h"

namespace sim::hsa {

enum class SvmSupport { none, by_request, by_default };

// The sizes that a GPU's queues may have.
inline constexpr uint32_t fewest_packets = 64, most_packets = 1U << 17;

struct Agent {
  hsa_agent_t handle;
  uint32_t node;
  int device;  // SIM_NO_DEVICE for a CPU.
  std::string name;

  bool is_gpu() const { return device >= 0; }
  unsigned device_bit() const { return is_gpu() ? 1U << device : 0; }
};

struct Pool {
  hsa_amd_memory_pool_t handle;
  Agent owner;
  hsa_amd_segment_t segment;
  uint32_t global_flags;
  unsigned barred_devices;

  bool can_allocate() const { return segment == HSA_AMD_SEGMENT_GLOBAL; }
  hsa_amd_memory_pool_access_t access_by(const Agent& agent) const;
};

// No handle is used twice in a process, so those of an earlier initialisation are unknown.
struct Topology {
  std::vector<Agent> agents;
  std::vector<Pool> pools;
  SvmSupport svm = SvmSupport::by_request;
  bool locks_by_svm = true;

  // Null for an unknown handle.
  const Agent* find(hsa_agent_t agent) const;
  const Pool* find(hsa_amd_memory_pool_t pool) const;
};

// Call with the state locked.
Topology read_topology(const Machine& machine);

}  // namespace sim::hsa

#endif
