#include "plugin/cuda/lifetime.h"

#include <atomic>
#include <cstdlib>

#include "plugin/cuda/context.h"
#include "plugin/last_error.h"

namespace ompmem::cuda {
namespace {

// A byte that goes with a context of the program's own. The driver may be asked about any address,
// and never gives two allocations the same id.
struct Sentinel {
  Context context;
  void* byte;
  uint64_t id;
  const Sentinel* older;
};

// Never shortened, so it needs no lock.
constinit std::atomic<const Sentinel*> newest{nullptr};

// The id is 0 for an address that is not the driver's.
Result buffer_id(void* address, uint64_t& id) {
  int wanted = kPointerBufferId;
  void* answer = &(id = 0);
  return OMPMEM_CUDA_CALL(cuPointerGetAttributes, 1, &wanted, &answer,
                          reinterpret_cast<DevicePointer>(address));
}

// The context must be current.
Result add_sentinel(Context context) {
  auto* sentinel = static_cast<Sentinel*>(malloc(sizeof(Sentinel)));
  if (!sentinel) {
    plugin::set_last_system_error("malloc");
    return kOutOfMemory;
  }
  *sentinel = {context, nullptr, 0, newest};
  Result result = OMPMEM_CUDA_CALL(cuMemAllocHost, &sentinel->byte, 1);
  if (result == kSuccess) result = buffer_id(sentinel->byte, sentinel->id);
  if (result == kSuccess && sentinel->id == 0)
    result = noted("asking for a buffer's id", kInvalidValue);
  if (result != kSuccess) {
    if (sentinel->byte) driver()->cuMemFreeHost(sentinel->byte);
    free(sentinel);
    return result;
  }
  while (!newest.compare_exchange_weak(sentinel->older, sentinel)) continue;
  return kSuccess;
}

// The context must be current. One that turns out to be primary is retained instead.
Result start_following(Context context) {
  Device own = 0;
  Result result = OMPMEM_CUDA_CALL(cuCtxGetDevice, &own);
  for (int ordinal = 0; result == kSuccess; ++ordinal) {
    Device device = 0;
    result = OMPMEM_CUDA_CALL(cuDeviceGet, &device, ordinal);
    if (result != kSuccess || device != own) continue;
    Context primary = nullptr;
    result = context_if_active(ordinal, primary);
    return result != kSuccess || primary == context ? result : add_sentinel(context);
  }
  return result;
}

}  // namespace

Result identify_primary(int ordinal, Context context, uint64_t& life) {
  Device device = 0;
  bool is_active = false;
  Result result = is_primary_active(ordinal, device, is_active);
  if (result != kSuccess) return result;
  if (!is_active) return noted("the primary context", kContextIsDestroyed);
  unsigned long long id = 0;
  result = driver()->cuCtxGetId(context, &id);
  life = result == kSuccess ? id + 1 : 0;
  return result == kNeedsNewerDriver ? kSuccess : noted("cuCtxGetId", result);
}

Result identify(Context context, uint64_t& life) {
  if (const int ordinal = device_of_retained(context); ordinal >= 0)
    return identify_primary(ordinal, context, life);
  const Sentinel* sentinel = newest;
  while (sentinel && sentinel->context != context) sentinel = sentinel->older;
  uint64_t id = 0;
  if (const Result result = sentinel ? buffer_id(sentinel->byte, id) : kSuccess) return result;
  if (!sentinel || id != sentinel->id) return noted("the context", kContextIsDestroyed);
  life = ~id;  // Apart from the ids of contexts.
  return kSuccess;
}

Result remember(Context context, uint64_t& life) {
  Result result = identify(context, life);
  if (!is_gone(result)) return result;
  result = in_context(context, [&] { return start_following(context); });
  return result == kSuccess ? identify(context, life) : result;
}

Result remember_current(Context& context, uint64_t& life) {
  Result result = OMPMEM_CUDA_CALL(cuCtxGetCurrent, &context);
  if (result != kSuccess || !context) return result;
  result = identify(context, life);
  if (!is_gone(result)) return result;
  // A context that another thread has destroyed stays current here, so it is not pushed.
  const RelaxedCapture relaxed;
  result = start_following(context);
  return result == kSuccess ? identify(context, life) : result;
}

}  // namespace ompmem::cuda
