// Copies by a GPU's DMA engine, which reaches only pinned host memory. A transfer is a signal.
#include <ompmem/plugin.h>
#include <pthread.h>

#include <cstdlib>

#include "plugin/hsa/pointers.h"
#include "plugin/hsa/topology.h"
#include "plugin/last_error.h"

using namespace ompmem::hsa;

namespace {

struct Completion {
  hsa_signal_t signal;
  Completion* next_idle;
};

pthread_mutex_t idle_mutex = PTHREAD_MUTEX_INITIALIZER;
constinit Completion* idle = nullptr;

// Null if none can be made.
Completion* take_completion() {
  pthread_mutex_lock(&idle_mutex);
  Completion* completion = idle;
  if (completion) idle = completion->next_idle;
  pthread_mutex_unlock(&idle_mutex);
  if (completion) return completion;
  completion = static_cast<Completion*>(malloc(sizeof *completion));
  if (completion && OMPMEM_HSA_TRY(hsa_signal_create, 0, 0, nullptr, &completion->signal))
    return completion;
  free(completion);
  return nullptr;
}

void put_back(Completion* completion) {
  pthread_mutex_lock(&idle_mutex);
  completion->next_idle = idle;
  idle = completion;
  pthread_mutex_unlock(&idle_mutex);
}

struct End {
  void* address;  // As agents see it.
  hsa_agent_t agent;
  bool is_on_gpu;
};

// Nothing for memory that the GPU may be unable to reach in one piece.
std::optional<End> reach(int device, const void* memory, size_t size) {
  const std::optional<Description> found = describe(memory);
  if (!found || (found->open_to >> device & 1) == 0 ||
      size > found->allocation.size - found->offset_of(memory))
    return std::nullopt;
  return End{found->on_device(memory), found->owner,
             found->allocation.memory == OMPMEM_PLUGIN_DEVICE};
}

}  // namespace

bool GOMP_OFFLOAD_copy_start(int device, void* to, const void* from, size_t size, void** transfer) {
  *transfer = nullptr;
  if (!topology.has_device(device)) return false;
  const std::optional<End> target = reach(device, to, size), source = reach(device, from, size);
  if (!target || !source || target->is_on_gpu == source->is_on_gpu) return true;
  Completion* completion = take_completion();
  if (!completion) return true;
  runtime()->hsa_signal_store_screlease(completion->signal, 1);
  if (OMPMEM_HSA_TRY(hsa_amd_memory_async_copy, target->address, target->agent, source->address,
                     source->agent, size, 0, nullptr, completion->signal))
    *transfer = completion;
  else
    put_back(completion);
  return *transfer != nullptr;
}

// The runtime tells of a failure with a negative value.
bool GOMP_OFFLOAD_copy_wait(void* transfer) {
  auto* completion = static_cast<Completion*>(transfer);
  const hsa_signal_value_t value = wait_for(completion->signal);
  put_back(completion);
  if (value < 0) ompmem::plugin::set_last_error("hsa_amd_memory_async_copy signalled a failure");
  return value == 0;
}
