// Pinning the client's own memory.  Locks may overlap.  Where the kernel has SVM, a lock only sets
// the attributes of its pages; otherwise each has its own address for the agents.

#include <algorithm>
#include <span>

#include "testsuite/drivers/common/pages.h"
#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

hsa_status_t add_lock(Call& call, void* host_ptr, size_t size, hsa_agent_t* agents, int num_agent,
                      unsigned grain, void** agent_ptr) {
  // No violation: nothing else tells a forked child that its parent had started the runtime.
  if (call.state->phase == sim::Phase::forked) return HSA_STATUS_ERROR;
  if (host_ptr == nullptr || agent_ptr == nullptr) return call.null_argument();
  if (num_agent < 0 || (agents == nullptr) != (num_agent == 0))
    return call.bad_argument("the agents and their number disagree");
  const auto base = reinterpret_cast<uintptr_t>(host_ptr);
  if (base + size <= base || !sim::is_mapped(base, size))
    return call.bad_argument("the range is empty or not wholly mapped");
  const sim::Memory& memory = call.state->memory;
  if (memory.find(base) != nullptr || !memory.is_uniform(base, size))
    return call.bad_argument("the range holds memory of a pool");

  unsigned devices = agents == nullptr ? call.machine().all_devices() : 0;
  for (const hsa_agent_t handle : std::span(agents, num_agent)) {
    const Agent* agent = call.topology().find(handle);
    if (agent == nullptr) return call.bad_agent();
    devices |= agent->device_bit();
  }
  std::vector<sim::Allocation>& locks = call.runtime().locks;
  size_t pinned = memory.live(SIM_PINNED).bytes + size;
  for (const sim::Allocation& lock : locks) pinned += lock.size;
  if (pinned > memory.capacity(SIM_PINNED)) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;

  const bool by_svm = call.topology().locks_by_svm;
  locks.push_back({.kind = SIM_PINNED,
                   .size = size,
                   .flags = grain,
                   .accessible = devices,
                   .base = base,
                   .alias = by_svm ? 0 : sim::new_alias(base, size)});
  if (by_svm) open_in_place(call.runtime(), locks.back());
  *agent_ptr = reinterpret_cast<void*>(locks.back().on_device(base));
  return HSA_STATUS_SUCCESS;
}

}  // namespace

std::vector<sim::Allocation> sim::hsa::describe_locks(Runtime& runtime, Interval interval) {
  std::vector<Allocation> found;
  for (Allocation lock : runtime.locks) {
    if (lock.base >= interval.end || interval.begin >= lock.base + lock.size) continue;
    if (runtime.topology.locks_by_svm) {
      const Allocation pages = describe_pages(runtime, lock.base, lock.size);
      lock.flags = pages.flags;
      lock.accessible = pages.accessible;
    }
    found.push_back(lock);
  }
  return found;
}

hsa_status_t hsa_amd_memory_lock(void* host_ptr, size_t size, hsa_agent_t* agents, int num_agent,
                                 void** agent_ptr) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  return add_lock(call, host_ptr, size, agents, num_agent, SIM_COARSE_GRAINED, agent_ptr);
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host_ptr, size_t size, hsa_agent_t* agents,
                                         int num_agent, hsa_amd_memory_pool_t pool, uint32_t flags,
                                         void** agent_ptr) {
  Call call(__func__, Needs::topology);
  if (call.refused()) return call.refusal();
  if (flags != 0) return call.bad_argument("the flags are reserved");
  const Pool* found = call.topology().find(pool);
  if (found == nullptr || found->owner.is_gpu()) return call.bad_pool();
  const bool is_fine = (found->global_flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED) != 0;
  return add_lock(call, host_ptr, size, agents, num_agent,
                  is_fine ? SIM_FINE_GRAINED : SIM_COARSE_GRAINED, agent_ptr);
}

hsa_status_t hsa_amd_memory_unlock(void* host_ptr) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  std::vector<sim::Allocation>& locks = call.runtime().locks;
  const auto base = reinterpret_cast<uintptr_t>(host_ptr);
  // Through SVM an unlock changes nothing, so it cannot end the wrong one of two.
  const auto count = std::ranges::count(locks, base, &sim::Allocation::base);
  if (count == 0 || (count > 1 && !call.topology().locks_by_svm))
    return call.bad_argument("the address is not the start of exactly one lock");
  const auto last = std::ranges::find(locks.rbegin(), locks.rend(), base, &sim::Allocation::base);
  locks.erase(std::next(last).base());
  return HSA_STATUS_SUCCESS;
}
