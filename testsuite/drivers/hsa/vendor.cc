// HSA's answers to the shared machinery.

#include "testsuite/drivers/common/vendor.h"

#include "testsuite/drivers/common/settings.h"
#include "testsuite/drivers/hsa/runtime.h"

namespace sim::vendor {

std::span<const std::string_view> call_names() {
  static constexpr std::string_view names[] = {
      "hsa_init",
      "hsa_shut_down",
      "hsa_status_string",
      "hsa_system_get_info",
      "hsa_signal_create",
      "hsa_signal_destroy",
      "hsa_signal_load_scacquire",
      "hsa_signal_store_screlease",
      "hsa_signal_add_screlease",
      "hsa_signal_wait_scacquire",
      "hsa_memory_copy",
      "hsa_amd_memory_async_copy",
      "hsa_amd_memory_fill",
      "hsa_iterate_agents",
      "hsa_agent_get_info",
      "hsa_amd_agent_iterate_memory_pools",
      "hsa_amd_memory_pool_get_info",
      "hsa_amd_agent_memory_pool_get_info",
      "hsa_amd_memory_pool_allocate",
      "hsa_amd_memory_pool_free",
      "hsa_amd_agents_allow_access",
      "hsa_amd_pointer_info",
      "hsa_amd_svm_attributes_set",
      "hsa_amd_svm_prefetch_async",
      "hsa_amd_memory_lock",
      "hsa_amd_memory_lock_to_pool",
      "hsa_amd_memory_unlock",
      "hsa_amd_ipc_memory_attach",
      "hsa_amd_vmem_address_reserve",
      "hsa_amd_svm_attributes_get",
      "hsa_agent_iterate_regions",
      "hsa_region_get_info",
      "hsa_memory_allocate",
      "hsa_memory_free",
      "hsa_memory_assign_agent",
      "hsa_queue_create",
      "hsa_queue_destroy",
#define UNMODELLED(name) #name,
#include "testsuite/drivers/hsa/unmodelled.def"
#undef UNMODELLED
  };
  return names;
}

std::string_view call_prefix() { return "hsa_"; }

const char* device_count_variable() {
  const char* own = "OMPMEM_SIM_HSA_DEVICES";
  return environment(own).empty() ? "OMPMEM_SIM_DEVICES" : own;
}

const char* visible_devices_variable() { return "ROCR_VISIBLE_DEVICES"; }

sim_device context_history(int /*ordinal*/) { return {}; }

sim_context current_context() { return {nullptr, SIM_NO_DEVICE, 0, 0}; }

std::vector<Allocation> adopted_memory(sim_kind kind, uintptr_t begin, uintptr_t end) {
  hsa::Runtime* runtime = hsa::current_runtime();
  if (runtime == nullptr) return {};
  if (kind == SIM_PINNED) return describe_locks(*runtime, {begin, end});
  if (kind == SIM_MANAGED) return describe_svm(*runtime, {begin, end});
  return {};
}

}  // namespace sim::vendor
