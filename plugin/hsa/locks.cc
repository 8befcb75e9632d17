// Where the kernel has SVM, a lock only sets the attributes of whole pages. The runtime keeps no
// record of it and the unlock does nothing, so both are done here.
#include "plugin/hsa/locks.h"

#include <ompmem/plugin.h>

#include <algorithm>
#include <span>

#include "libgomp/linux/interval.h"
#include "plugin/hsa/records.h"
#include "plugin/hsa/topology.h"
#include "plugin/last_error.h"

using namespace ompmem;
using namespace ompmem::hsa;

namespace {

using backend::Interval;
using Attribute = hsa_amd_svm_attribute_pair_t;

constinit Records<Lock> locks;

// A page at either end may be in a copy of its neighbour's, which closing it would break.
Interval own_pages(const void* memory, size_t size) {
  return Interval{address_of(memory), address_of(memory) + size}.whole_pages();
}

uint64_t ordinary_access() {
  return topology.svm_is_open_by_default ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE
                                         : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

std::span<Attribute> for_each_gpu(uint64_t attribute, Attribute (&list)[Topology::kMostGpus]) {
  for (unsigned gpu = 0; gpu < topology.gpu_count; ++gpu)
    list[gpu] = {attribute, topology.gpus[gpu].handle};
  return {list, topology.gpu_count};
}

// Pages that differ are reported as closed, so where that is the default each has to be asked.
bool has_ordinary_access(Interval pages) {
  if (!topology.has_svm || pages.empty()) return false;
  const size_t step = topology.svm_is_open_by_default ? pages.size() : system_page_size();
  for (size_t done = 0; done < pages.size(); done += step) {
    Attribute room[Topology::kMostGpus];
    const std::span<Attribute> list = for_each_gpu(HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, room);
    if (runtime()->hsa_amd_svm_attributes_get(pages.base() + done, step, list.data(),
                                              list.size()) != HSA_STATUS_SUCCESS ||
        std::ranges::any_of(list, [](Attribute it) { return it.attribute != ordinary_access(); }))
      return false;
  }
  return true;
}

// A failure leaves the pages as the runtime's own unlock does.
void restore_ordinary_access(Interval pages) {
  Attribute room[Topology::kMostGpus];
  const std::span<Attribute> list = for_each_gpu(ordinary_access(), room);
  runtime()->hsa_amd_svm_attributes_set(pages.base(), pages.size(), list.data(), list.size());
}

}  // namespace

std::optional<Lock> hsa::find_lock(const void* address) { return locks.find(address); }

// The pool gives the memory its grain, and moves nothing.
bool GOMP_OFFLOAD_host_register(int, void* memory, size_t size, bool* is_taken) {
  *is_taken = false;
  if (!topology.has_host_pool()) return false;
  const bool was_ordinary = has_ordinary_access(own_pages(memory, size));
  void* on_device = nullptr;
  if (!OMPMEM_HSA_TRY(hsa_amd_memory_lock_to_pool, memory, size, nullptr, 0, *topology.host_pool, 0,
                      &on_device))
    return false;
  if (locks.add({static_cast<char*>(memory), size, static_cast<char*>(on_device),
                 was_ordinary && on_device == memory}))
    return true;
  runtime()->hsa_amd_memory_unlock(memory);
  set_out_of_memory();
  return false;
}

bool GOMP_OFFLOAD_host_unregister(int, void* memory) {
  const hsa_status_t status = runtime()->hsa_amd_memory_unlock(memory);
  const bool has_shut_down = status == HSA_STATUS_ERROR_NOT_INITIALIZED;
  if (!has_shut_down && !succeeded("hsa_amd_memory_unlock", status)) return false;
  const std::optional<Lock> lock = locks.remove(memory);
  if (lock && lock->closes_pages && !has_shut_down)
    restore_ordinary_access(own_pages(memory, lock->size));
  return true;
}
