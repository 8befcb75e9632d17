// Copies and fills, which wait for no other work.  An asynchronous one touches memory only when it
// completes.

#include "testsuite/drivers/common/vendor.h"
#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;

namespace {

void count_copy(Call& call, uintptr_t to, uintptr_t from, size_t size) {
  const sim::Memory& memory = call.state->memory;
  const bool upload = memory.kind_at(to) == SIM_DEVICE;
  if (upload != (memory.kind_at(from) == SIM_DEVICE))
    call.state->counts.bytes_copied[upload ? SIM_HOST_TO_DEVICE : SIM_DEVICE_TO_HOST]
                                   [memory.kind_at(upload ? from : to)] += size;
}

// The host's address for a range that is given as agents see it; 0 unless those devices reach it.
uintptr_t reach(const Call& call, const void* pointer, size_t size, unsigned devices) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto in = [&](const sim::Allocation& allocation) -> uintptr_t {
    const uintptr_t offset = address - allocation.on_device(allocation.base);
    const bool fits = offset < allocation.size && size <= allocation.size - offset;
    return fits && (allocation.accessible & devices) == devices ? allocation.base + offset : 0;
  };
  for (const sim::Allocation& lock : describe_locks(call.runtime(), {0, UINTPTR_MAX}))
    if (const uintptr_t found = in(lock)) return found;
  const sim::Allocation* allocation = call.state->memory.find(address);
  return allocation != nullptr ? in(*allocation) : 0;
}

// The runtime goes by the owner that it reports, and that of a reserved range is the first CPU.
bool is_taken_for_the_hosts(const Call& call, uintptr_t address) {
  const sim::Allocation* allocation = call.state->memory.find(address);
  if (allocation == nullptr || allocation->kind != SIM_DEVICE) return false;
  const auto origin = call.runtime().origin_of.find(allocation->base);
  return origin != call.runtime().origin_of.end() && origin->second.type == reserved_address_type;
}

}  // namespace

hsa_status_t hsa_memory_copy(void* dst, const void* src, size_t size) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (dst == nullptr || src == nullptr) return call.null_argument();
  const sim::Memory& memory = call.state->memory;
  const auto to = reinterpret_cast<uintptr_t>(dst), from = reinterpret_cast<uintptr_t>(src);
  if (!memory.is_uniform(to, size) || !memory.is_uniform(from, size))
    return call.bad_argument("a range crosses the edge of an allocation");
  if (to < from + size && from < to + size) return call.bad_argument("the ranges overlap");
  for (const uintptr_t end : {to, from})
    if (is_taken_for_the_hosts(call, end))
      return call.bad_argument("the runtime would touch device memory with the CPU");

  // The runtime locks a host side that it does not know for the copy, SVM included.
  for (const auto& [host, other] : {std::pair(to, from), std::pair(from, to)})
    if (size != 0 && call.topology().locks_by_svm && memory.find(host) == nullptr &&
        memory.kind_at(other) == SIM_DEVICE)
      open_in_place(call.runtime(), {.kind = SIM_PINNED,
                                     .size = size,
                                     .flags = SIM_FINE_GRAINED,
                                     .accessible = call.machine().all_devices(),
                                     .base = host});
  count_copy(call, to, from, size);
  memory.copy(to, from, size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent, const void* src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t* /*dep_signals*/,
                                       hsa_signal_t completion_signal) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (num_dep_signals != 0) return call.bad_argument("dependencies are not modelled");
  const Agent *writer = call.topology().find(dst_agent), *reader = call.topology().find(src_agent);
  if (writer == nullptr || reader == nullptr) return call.bad_agent();
  const auto signal = call.runtime().signals.find(completion_signal.handle);
  if (signal == call.runtime().signals.end())
    return call.misuse(HSA_STATUS_ERROR_INVALID_SIGNAL, "no such signal");
  const unsigned devices = writer->device_bit() | reader->device_bit();
  const uintptr_t to = reach(call, dst, size, devices), from = reach(call, src, size, devices);
  if (to == 0 || from == 0) return call.bad_argument("an agent cannot reach a range");

  count_copy(call, to, from, size);
  const bool upload = call.state->memory.kind_at(to) == SIM_DEVICE;
  // The caller has counted the copy in the signal already.
  --signal->second.value;
  sim::vendor::submit(call.state, completion_signal.handle,
                      [=](sim::LockedState& state) { state->memory.copy(to, from, size); },
                      {upload ? to : from, size});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_fill(void* ptr, uint32_t value, size_t count) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (ptr == nullptr) return call.null_argument();
  const sim::Memory& memory = call.state->memory;
  const auto address = reinterpret_cast<uintptr_t>(ptr);
  if (address % sizeof value != 0) return call.bad_argument("the address is not aligned");
  if (memory.find(address) == nullptr || count > SIZE_MAX / sizeof value ||
      !memory.is_uniform(address, count * sizeof value))
    return call.misuse(HSA_STATUS_ERROR_INVALID_ALLOCATION, "the range is not in one allocation");
  const std::vector<uint32_t> words(count, value);
  if (count > 0)
    memory.copy(address, reinterpret_cast<uintptr_t>(words.data()), count * sizeof value);
  return HSA_STATUS_SUCCESS;
}
