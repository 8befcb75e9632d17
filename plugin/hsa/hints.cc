// Prefetching and advice. Without SVM, USM is host memory that never moves.
#include "plugin/hsa/hints.h"

#include <ompmem/plugin.h>
#include <pthread.h>
#include <unistd.h>

#include "plugin/hsa/topology.h"

using namespace ompmem::hsa;

namespace {

// The runtime rounds the address and the size separately, which could leave out the last page.
struct Pages {
  Pages(const void* memory, size_t bytes) {
    const size_t lead = reinterpret_cast<uintptr_t>(memory) % sysconf(_SC_PAGESIZE);
    base = const_cast<char*>(static_cast<const char*>(memory)) - lead;
    size = lead + bytes;
  }
  void* base;
  size_t size;
};

hsa_agent_t agent_of(int target) { return target < 0 ? topology.cpus[0] : topology.gpus[target]; }

hsa_amd_svm_attribute_pair_t attribute_for(ompmem_plugin_advice advice, hsa_agent_t agent) {
  switch (advice) {
    case OMPMEM_PLUGIN_READ_MOSTLY: return {HSA_AMD_SVM_ATTRIB_READ_MOSTLY, 1};
    case OMPMEM_PLUGIN_NOT_READ_MOSTLY: return {HSA_AMD_SVM_ATTRIB_READ_MOSTLY, 0};
    case OMPMEM_PLUGIN_PREFERRED_LOCATION:
      return {HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, agent.handle};
    case OMPMEM_PLUGIN_NO_PREFERRED_LOCATION: return {HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, 0};
    case OMPMEM_PLUGIN_ACCESSED_BY:
      return {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, agent.handle};
    case OMPMEM_PLUGIN_NOT_ACCESSED_BY: break;
  }
  // A hint must not take the access away.
  return {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, agent.handle};
}

// It counts the prefetches under way. Its handle is 0 before the first.
pthread_mutex_t prefetches_mutex = PTHREAD_MUTEX_INITIALIZER;
constinit hsa_signal_t prefetches{};

hsa_signal_t prefetch_counter(bool create) {
  pthread_mutex_lock(&prefetches_mutex);
  if (create && prefetches.handle == 0 &&
      !OMPMEM_HSA_TRY(hsa_signal_create, 0, 0, nullptr, &prefetches))
    prefetches = {};
  const hsa_signal_t counter = prefetches;
  pthread_mutex_unlock(&prefetches_mutex);
  return counter;
}

}  // namespace

void ompmem::hsa::wait_for_prefetches() {
  if (const hsa_signal_t counter = prefetch_counter(false); counter.handle != 0) wait_for(counter);
}

bool GOMP_OFFLOAD_prefetch(int, const void* memory, size_t size, int target) {
  if (!topology.has_svm || !runtime()->hsa_amd_svm_prefetch_async) return true;
  const hsa_signal_t counter = prefetch_counter(true);
  if (counter.handle == 0) return false;
  const Pages pages(memory, size);
  runtime()->hsa_signal_add_screlease(counter, 1);
  if (OMPMEM_HSA_TRY(hsa_amd_svm_prefetch_async, pages.base, pages.size, agent_of(target), 0,
                     nullptr, counter))
    return true;
  runtime()->hsa_signal_add_screlease(counter, -1);
  return false;
}

bool GOMP_OFFLOAD_advise(int, const void* memory, size_t size, ompmem_plugin_advice advice,
                         int target) {
  const Pages pages(memory, size);
  hsa_amd_svm_attribute_pair_t attribute = attribute_for(advice, agent_of(target));
  return !topology.has_svm ||
         OMPMEM_HSA_TRY(hsa_amd_svm_attributes_set, pages.base, pages.size, &attribute, 1);
}
