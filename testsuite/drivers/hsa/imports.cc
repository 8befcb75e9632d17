// Memory that is from no pool of this process, and whose owner the runtime does not tell.

#include "testsuite/drivers/common/pages.h"
#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

hsa_status_t add_memory(Call& call, sim_kind kind, size_t size, unsigned devices, Origin origin,
                        void** address) {
  if (address == nullptr) return call.null_argument();
  const sim::Allocation* allocation = call.state->memory.allocate({.kind = kind,
                                                                   .size = sim::page_ceiling(size),
                                                                   .device = SIM_MAX_DEVICES - 1,
                                                                   .owner = &call.runtime(),
                                                                   .accessible = devices},
                                                                  false);
  if (allocation == nullptr) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  call.runtime().origin_of[allocation->base] = origin;
  *address = reinterpret_cast<void*>(allocation->base);
  return HSA_STATUS_SUCCESS;
}

}  // namespace

// Every handle stands for new memory of a GPU that this process cannot see.
hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t* handle, size_t len,
                                       uint32_t num_agents, const hsa_agent_t* mapping_agents,
                                       void** mapped_ptr) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (handle == nullptr) return call.null_argument();
  unsigned devices = num_agents == 0 ? call.machine().all_devices() : 0;
  for (uint32_t i = 0; i < num_agents; ++i) {
    const Agent* agent = call.topology().find(mapping_agents[i]);
    if (agent == nullptr) return call.bad_agent();
    devices |= agent->device_bit();
  }
  return add_memory(call, SIM_DEVICE, len, devices, {HSA_EXT_POINTER_TYPE_IPC, {}}, mapped_ptr);
}

// The range comes with memory behind it: a GPU's, or with a flag the host's, as under HIP's managed
// memory.  The runtime describes both alike, and names the first CPU as their owner.
extern "C" [[gnu::visibility("default")]] hsa_status_t hsa_amd_vmem_address_reserve(
    void** va, size_t size, uint64_t /*address*/, uint64_t flags) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  return add_memory(call, flags == 0 ? SIM_DEVICE : SIM_MANAGED, size, 0,
                    {reserved_address_type, call.topology().agents.front().handle}, va);
}
