// Where the kernel has SVM, a lock only sets the attributes of whole pages, and the runtime keeps
// no record of it. The unlock leaves them open to the GPUs, and so do we: nothing tells whether
// another lock or a copy still needs them.
#include "plugin/hsa/locks.h"

#include <ompmem/plugin.h>

#include "plugin/hsa/records.h"
#include "plugin/hsa/topology.h"
#include "plugin/last_error.h"

using namespace ompmem;
using namespace ompmem::hsa;

namespace {

constinit Records<Lock> locks;

}  // namespace

std::optional<Lock> hsa::find_lock(const void* address) { return locks.find(address); }

// The pool gives the memory its grain, and moves nothing.
bool GOMP_OFFLOAD_host_register(int, void* memory, size_t size, bool* is_taken) {
  *is_taken = false;
  if (!topology.has_host_pool()) return false;
  void* on_device = nullptr;
  if (!OMPMEM_HSA_TRY(hsa_amd_memory_lock_to_pool, memory, size, nullptr, 0, *topology.host_pool, 0,
                      &on_device))
    return false;
  if (locks.add({static_cast<char*>(memory), size, static_cast<char*>(on_device)})) return true;
  runtime()->hsa_amd_memory_unlock(memory);
  set_out_of_memory();
  return false;
}

bool GOMP_OFFLOAD_host_unregister(int, void* memory) {
  const hsa_status_t status = runtime()->hsa_amd_memory_unlock(memory);
  if (status != HSA_STATUS_ERROR_NOT_INITIALIZED && !succeeded("hsa_amd_memory_unlock", status))
    return false;
  locks.remove(memory);
  return true;
}
