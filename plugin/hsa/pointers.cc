#include "plugin/hsa/pointers.h"

#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>

#include "libgomp/support/process.h"
#include "plugin/hsa/locks.h"
#include "plugin/hsa/topology.h"
#include "plugin/last_error.h"

namespace ompmem::hsa {
namespace {

// This call refuses a mapping of a device's memory, even one that the CPU could read. Where a
// sandbox forbids the call, nothing counts as ordinary: a refused copy is better than a crash.
bool is_ordinary_page(const void* address) {
  char byte = 0;
  const iovec to{&byte, 1}, from{const_cast<void*>(address), 1};
  const KeepErrno keep;
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

std::optional<Description> ask_runtime(const void* address) {
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  uint32_t count = 0;
  hsa_agent_t* agents = nullptr;
  if (!OMPMEM_HSA_TRY(hsa_amd_pointer_info, const_cast<void*>(address), &info, malloc, &count,
                      &agents))
    return std::nullopt;
  uint64_t mapped_to = 0;
  for (uint32_t i = 0; i < count; ++i)
    if (const int gpu = topology.ordinal_of(agents[i]); gpu >= 0) mapped_to |= uint64_t{1} << gpu;
  free(agents);

  char* const base = static_cast<char*>(info.agentBaseAddress);
  const auto described = [&](ompmem_plugin_memory memory, int device, uint64_t open_to) {
    return Description{{memory, device, base, info.sizeInBytes}, base, info.agentOwner, open_to};
  };
  if (info.type == HSA_EXT_POINTER_TYPE_UNKNOWN) return Description{};
  if (info.type == HSA_EXT_POINTER_TYPE_LOCKED)
    return Description{{OMPMEM_PLUGIN_PINNED, -1, info.hostBaseAddress, info.sizeInBytes},
                       base,
                       topology.cpus[0],
                       mapped_to};
  const bool is_from_pool = info.type == HSA_EXT_POINTER_TYPE_HSA;
  if (const int gpu = topology.ordinal_of(info.agentOwner); gpu >= 0)
    return described(OMPMEM_PLUGIN_DEVICE, gpu, is_from_pool ? uint64_t{1} << gpu : 0);
  if (is_from_pool && topology.is_cpu(info.agentOwner))
    return described(OMPMEM_PLUGIN_PINNED, -1, mapped_to);

  // The rest is a hidden GPU's, or lies in a reserved range, for which the runtime names a CPU
  // whatever is mapped there. It copies the former through a GPU that has it mapped.
  if (is_ordinary_page(address)) return Description{};
  const bool is_imported = info.agentOwner.handle == 0 && mapped_to != 0;
  return described(OMPMEM_PLUGIN_DEVICE, is_imported ? std::countr_zero(mapped_to) : -1, 0);
}

}  // namespace

std::optional<Description> describe(const void* address) {
  if (const std::optional<Lock> lock = find_lock(address))
    return Description{{OMPMEM_PLUGIN_PINNED, -1, lock->base, lock->size},
                       lock->on_device,
                       topology.cpus[0],
                       ~uint64_t{0}};
  return ask_runtime(address);
}

}  // namespace ompmem::hsa

bool GOMP_OFFLOAD_host_device_address(int, void* memory, void** address) {
  const auto found = ompmem::hsa::describe(memory);
  if (!found) return false;
  if (found->allocation.memory != OMPMEM_PLUGIN_PINNED) {
    ompmem::plugin::set_last_error("the HSA runtime has not pinned %p", memory);
    return false;
  }
  *address = found->on_device(memory);
  return true;
}
