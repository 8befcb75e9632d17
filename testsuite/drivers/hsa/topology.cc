#include "testsuite/drivers/hsa/topology.h"

#include <sstream>

#include "testsuite/drivers/common/report.h"
#include "testsuite/drivers/sim.h"

namespace sim::hsa {
namespace {

constexpr uint32_t kernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
constexpr uint32_t fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t coarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr int most_cpus = 64;

constinit uint64_t last_handle = 0x1000;

uint64_t new_handle() { return last_handle += 0x10; }

int cpu_count() {
  const char* variable = "OMPMEM_SIM_HSA_CPUS";
  const int count = integer_setting(variable, 2);
  if (count < 1 || count > most_cpus) die(variable, "out of range");
  return count;
}

unsigned barred_devices(const Machine& machine) {
  const char* variable = "OMPMEM_SIM_HSA_BARRED_DEVICE";
  const int device = integer_setting(variable, SIM_NO_DEVICE);
  if (device == SIM_NO_DEVICE) return 0;
  if (!machine.has_device(device)) die(variable, "no such ordinal");
  return 1U << device;
}

SvmSupport svm_support() {
  const char* variable = "OMPMEM_SIM_HSA_SVM";
  const std::string_view text = environment(variable);
  if (text == "none") return SvmSupport::none;
  if (text == "default" || (text.empty() && environment("HSA_XNACK") == "1"))
    return SvmSupport::by_default;
  if (text == "explicit" || text.empty()) return SvmSupport::by_request;
  die(variable, "expected none, explicit or default");
}

bool locks_by_svm(SvmSupport svm) {
  return svm != SvmSupport::none && integer_setting("OMPMEM_SIM_HSA_ALIASED_LOCKS", 0) == 0;
}

std::string isa_of(int physical_number) {
  std::istringstream list{std::string(environment("OMPMEM_SIM_HSA_ISAS"))};
  std::string isa;
  for (int number = 0; std::getline(list, isa, ','); ++number)
    if (number == physical_number) return isa;
  return "gfx90a";
}

template <class Object>
const Object* with_handle(const std::vector<Object>& objects, uint64_t handle) {
  for (const Object& object : objects)
    if (object.handle.handle == handle) return &object;
  return nullptr;
}

}  // namespace

hsa_amd_memory_pool_access_t Pool::access_by(const Agent& agent) const {
  if (agent.node == owner.node) return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  if (segment != HSA_AMD_SEGMENT_GLOBAL || (barred_devices & agent.device_bit()) != 0)
    return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  if (agent.is_gpu()) return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
  return owner.is_gpu() ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
                        : HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
}

const Agent* Topology::find(hsa_agent_t agent) const { return with_handle(agents, agent.handle); }

const Pool* Topology::find(hsa_amd_memory_pool_t pool) const {
  return with_handle(pools, pool.handle);
}

Topology read_topology(const Machine& machine) {
  Topology topology;
  topology.svm = svm_support();
  topology.locks_by_svm = locks_by_svm(topology.svm);
  const auto add_agent = [&](int node, int device) {
    const std::string name =
        device == SIM_NO_DEVICE ? "Simulated CPU" : isa_of(machine.physical_numbers[device]);
    topology.agents.push_back({{new_handle()}, static_cast<uint32_t>(node), device, name});
  };
  const auto add_pool = [&](hsa_amd_segment_t segment, uint32_t flags, unsigned barred = 0) {
    topology.pools.push_back({{new_handle()}, topology.agents.back(), segment, flags, barred});
  };

  const int cpus = cpu_count();
  for (int cpu = 0; cpu < cpus; ++cpu) {
    add_agent(cpu, SIM_NO_DEVICE);
    // Neither the first fine-grained pool nor the first without kernel arguments is the plain one.
    add_pool(HSA_AMD_SEGMENT_GLOBAL, fine | kernarg);
    add_pool(HSA_AMD_SEGMENT_GLOBAL, coarse);
    if (integer_setting("OMPMEM_SIM_HSA_NO_FINE_POOL", 0) == 0)
      add_pool(HSA_AMD_SEGMENT_GLOBAL, fine, barred_devices(machine));
  }
  for (int device = 0; device < machine.device_count(); ++device) {
    add_agent(cpus + machine.physical_numbers[device], device);
    add_pool(HSA_AMD_SEGMENT_GLOBAL, coarse);
    // Flags are undefined outside the global segment, so these mislead a client that reads them.
    add_pool(HSA_AMD_SEGMENT_GROUP, fine);
  }
  return topology;
}

}  // namespace sim::hsa
