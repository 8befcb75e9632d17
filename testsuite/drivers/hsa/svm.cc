// Setting and getting SVM attributes.

#include <algorithm>
#include <span>

#include "testsuite/drivers/common/pages.h"
#include "testsuite/drivers/common/vendor.h"
#include "testsuite/drivers/hsa/call.h"

using namespace sim::hsa;
using sim::Interval;

namespace {

using Pair = hsa_amd_svm_attribute_pair_t;

// Zero is the default of each: fine-grained, false, or no agent.
uint64_t value_of(const SvmAttributes& attributes, uint64_t attribute) {
  const auto found = attributes.values.find(attribute);
  return found != attributes.values.end() ? found->second : 0;
}

uint64_t access_of(const Topology& topology, const SvmAttributes& attributes, const Agent& agent) {
  const auto found = attributes.access.find(agent.handle.handle);
  if (found != attributes.access.end()) return found->second;
  return !agent.is_gpu() || topology.svm == SvmSupport::by_default
             ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE
             : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

Interval pages_of(const void* pointer, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return {sim::page_floor(address), sim::page_ceiling(address + size)};
}

// A client may try SVM to learn whether it works, so lack of support is no violation.
hsa_status_t check_request(Call& call, const void* pointer, size_t size, const Pair* list,
                           size_t count) {
  if (call.topology().svm == SvmSupport::none) return HSA_STATUS_ERROR;
  if (list == nullptr && count > 0) return call.null_argument();
  const Interval pages = pages_of(pointer, size);
  if (size == 0 || pages.end <= pages.begin || pages.end - pages.begin < size)
    return call.bad_argument("the range is empty or wraps around");
  return HSA_STATUS_SUCCESS;
}

// Returns why the pages cannot be SVM, or null.
const char* fault_in_pages(const Call& call, Interval pages) {
  const sim::Memory& memory = call.state->memory;
  if (memory.find(pages.begin) != nullptr ||
      !memory.is_uniform(pages.begin, pages.end - pages.begin))
    return "the range holds memory of a pool";
  return sim::is_mapped(pages.begin, pages.end - pages.begin) ? nullptr
                                                              : "the range is not wholly mapped";
}

hsa_status_t add_change(Call& call, Pair pair, SvmAttributes& changes) {
  const bool is_agent = call.topology().find(hsa_agent_t{pair.value}) != nullptr;
  switch (pair.attribute) {
    case HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE:
    case HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE:
    case HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS:
      if (!is_agent) return call.bad_agent();
      changes.access[pair.value] = pair.attribute;
      return HSA_STATUS_SUCCESS;
    case HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG:
      if (pair.value > HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED)
        return call.bad_argument("the memory model is neither fine- nor coarse-grained");
      break;
    case HSA_AMD_SVM_ATTRIB_READ_ONLY:
    case HSA_AMD_SVM_ATTRIB_HIVE_LOCAL:
    case HSA_AMD_SVM_ATTRIB_READ_MOSTLY:
      if (pair.value > 1) return call.bad_argument("a value is not a bool");
      break;
    case HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION:
      if (pair.value != 0 && !is_agent) return call.bad_agent();
      break;
    case HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY: break;
    default: return call.bad_argument("an attribute cannot be set");
  }
  changes.values[pair.attribute] = pair.value;
  return HSA_STATUS_SUCCESS;
}

bool exceeds_capacity(const Call& call, Interval pages) {
  const SvmRanges& ranges = call.runtime().svm;
  const size_t added = pages.end - pages.begin - ranges.bytes_within(pages);
  size_t managed = added;
  for (const auto& [known, attributes] : ranges.overlapping({0, UINTPTR_MAX}))
    managed += attributes.by_lock ? 0 : known.end - known.begin;
  return added > 0 && managed > call.state->memory.capacity(SIM_MANAGED);
}

// Every set of attributes that occurs in the pages.  The kernel passes over those that have none.
std::vector<SvmAttributes> attributes_within(const SvmRanges& ranges, Interval pages) {
  std::vector<SvmAttributes> parts;
  for (const SvmRange& range : ranges.overlapping(pages)) parts.push_back(range.attributes);
  if (parts.empty()) parts.emplace_back();
  return parts;
}

template <class Read>
uint64_t agreed(const std::vector<SvmAttributes>& parts, Read read, uint64_t otherwise) {
  const uint64_t first = read(parts.front());
  const auto agrees = [&](const SvmAttributes& part) { return read(part) == first; };
  return std::all_of(parts.begin(), parts.end(), agrees) ? first : otherwise;
}

hsa_status_t fill_in(Call& call, const std::vector<SvmAttributes>& parts, Pair& pair) {
  if (pair.attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY) {
    const Agent* agent = call.topology().find(hsa_agent_t{pair.value});
    if (agent == nullptr) return call.bad_agent();
    const auto read = [&](const SvmAttributes& part) {
      return access_of(call.topology(), part, *agent);
    };
    pair.attribute = agreed(parts, read, HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS);
    return HSA_STATUS_SUCCESS;
  }
  if (pair.attribute > HSA_AMD_SVM_ATTRIB_READ_MOSTLY)
    return call.bad_argument("an attribute cannot be queried");
  const auto read = [&](const SvmAttributes& part) { return value_of(part, pair.attribute); };
  const bool is_model = pair.attribute == HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG;
  pair.value = agreed(parts, read, is_model ? HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE : 0);
  return HSA_STATUS_SUCCESS;
}

sim::Allocation describe(const Topology& topology, const SvmRange& range) {
  const auto& [pages, attributes] = range;
  sim::Allocation allocation{
      .kind = SIM_MANAGED, .size = pages.end - pages.begin, .base = pages.begin};
  const uint64_t model = value_of(attributes, HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG);
  allocation.flags =
      model == HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED ? SIM_FINE_GRAINED : SIM_COARSE_GRAINED;
  for (const Agent& agent : topology.agents) {
    if (agent.handle.handle == value_of(attributes, HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION))
      allocation.device = agent.device;
    if (access_of(topology, attributes, agent) != HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS)
      allocation.accessible |= agent.device_bit();
  }
  return allocation;
}

}  // namespace

std::vector<sim::Allocation> sim::hsa::describe_svm(Runtime& runtime, Interval interval) {
  if (runtime.svm.bytes_within(interval) == 0) return {};
  runtime.svm.drop_unmapped();
  std::vector<Allocation> allocations;
  for (const SvmRange& range : runtime.svm.overlapping(interval))
    if (!range.attributes.by_lock) allocations.push_back(describe(runtime.topology, range));
  return allocations;
}

void sim::hsa::open_in_place(Runtime& runtime, const Allocation& lock) {
  SvmAttributes changes;
  changes.by_lock = describe_svm(runtime, {lock.base, lock.base + lock.size}).empty();
  changes.values[HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG] = lock.flags == SIM_FINE_GRAINED
                                                       ? HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED
                                                       : HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED;
  for (const Agent& agent : runtime.topology.agents)
    if ((lock.accessible & agent.device_bit()) != 0)
      changes.access[agent.handle.handle] = HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE;
  runtime.svm.drop_unmapped();
  runtime.svm.apply(pages_of(reinterpret_cast<void*>(lock.base), lock.size), changes);
}

sim::Allocation sim::hsa::describe_pages(Runtime& runtime, uintptr_t address, size_t size) {
  const Interval pages = pages_of(reinterpret_cast<void*>(address), size);
  Allocation common{.flags = ~0U, .accessible = ~0U};
  for (const SvmAttributes& attributes : attributes_within(runtime.svm, pages)) {
    const Allocation part = describe(runtime.topology, {pages, attributes});
    common.flags &= part.flags;
    common.accessible &= part.accessible;
  }
  return common;
}

hsa_status_t hsa_amd_svm_attributes_set(void* ptr, size_t size, Pair* attribute_list,
                                        size_t attribute_count) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (const hsa_status_t error = check_request(call, ptr, size, attribute_list, attribute_count))
    return error;
  const Interval pages = pages_of(ptr, size);
  if (const char* fault = fault_in_pages(call, pages)) return call.bad_argument(fault);

  SvmAttributes changes;
  for (const Pair pair : std::span(attribute_list, attribute_count))
    if (const hsa_status_t error = add_change(call, pair, changes)) return error;
  if (attribute_count == 0) return HSA_STATUS_SUCCESS;

  call.runtime().svm.drop_unmapped();
  if (exceeds_capacity(call, pages)) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  call.runtime().svm.apply(pages, changes);
  return HSA_STATUS_SUCCESS;
}

// The address and the size are rounded separately, as the header has it.  Nothing moves.  The
// runtime tells the kernel later, from a thread of its own, and asserts that this succeeds.
hsa_status_t hsa_amd_svm_prefetch_async(void* ptr, size_t size, hsa_agent_t agent,
                                        uint32_t num_dep_signals, const hsa_signal_t* /*signals*/,
                                        hsa_signal_t completion_signal) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (const hsa_status_t error = check_request(call, ptr, size, nullptr, 0)) return error;
  if (num_dep_signals != 0) return call.bad_argument("dependencies are not modelled");
  const auto signal = call.runtime().signals.find(completion_signal.handle);
  if (completion_signal.handle != 0 && signal == call.runtime().signals.end())
    return call.misuse(HSA_STATUS_ERROR_INVALID_SIGNAL, "no such signal");
  if (call.topology().find(agent) == nullptr) return call.bad_agent();
  const uintptr_t begin = pages_of(ptr, size).begin;
  const Interval pages{begin, begin + sim::page_ceiling(size)};
  if (const char* fault = fault_in_pages(call, pages)) return call.bad_argument(fault);

  SvmAttributes changes;
  changes.values[HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION] = agent.handle;
  call.runtime().svm.drop_unmapped();
  call.runtime().svm.apply(pages, changes);

  const auto move = [pages](sim::LockedState& state) {
    SvmRanges& ranges = current_runtime()->svm;
    ranges.drop_unmapped();
    if (ranges.bytes_within(pages) < pages.end - pages.begin)
      state.report_violation("hsa_amd_svm_prefetch_async", "the range was unmapped meanwhile");
  };
  if (completion_signal.handle == 0) {
    call.state->work.submit({}, move);
  } else {
    --signal->second.value;  // The caller has counted the prefetch in the signal already.
    sim::vendor::submit(call.state, completion_signal.handle, move, {});
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_svm_attributes_get(void* ptr, size_t size, Pair* attribute_list,
                                        size_t attribute_count) {
  Call call(__func__);
  if (call.refused()) return call.refusal();
  if (const hsa_status_t error = check_request(call, ptr, size, attribute_list, attribute_count))
    return error;
  const Interval pages = pages_of(ptr, size);
  // No violation: this is how a client classifies an address that it was given.
  if (fault_in_pages(call, pages) != nullptr) return HSA_STATUS_ERROR_INVALID_ARGUMENT;

  SvmRanges& ranges = call.runtime().svm;
  if (ranges.bytes_within(pages) > 0) ranges.drop_unmapped();
  const std::vector<SvmAttributes> parts = attributes_within(ranges, pages);
  for (Pair& pair : std::span(attribute_list, attribute_count))
    if (const hsa_status_t error = fill_in(call, parts, pair)) return error;
  return HSA_STATUS_SUCCESS;
}
