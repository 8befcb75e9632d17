// A transfer has a non-blocking stream to itself, in the context that owns the device's memory, and
// an event that puts it behind the legacy stream.
#include <ompmem/plugin.h>

#include "plugin/cuda/context.h"
#include "plugin/cuda/event_cache.h"
#include "plugin/cuda/lifetime.h"
#include "plugin/last_error.h"

using namespace ompmem::cuda;

namespace {

using Lane = EventCache::Entry;

constinit EventCache lanes;

// Leaves `owner` alone unless that is a device's own memory. Memory from a stream-ordered pool or a
// virtual mapping has no context, and takes the primary one.
Result find_owner(int device, DevicePointer address, Context& owner) {
  Context context = nullptr;
  unsigned type = 0, is_managed = 0;
  int attributes[] = {kPointerContext, kPointerMemoryType, kPointerIsManaged};
  void* values[] = {&context, &type, &is_managed};
  const Result result = OMPMEM_CUDA_CALL(cuPointerGetAttributes, 3, attributes, values, address);
  if (result != kSuccess || type == 0 || type == kHostMemoryType || is_managed != 0) return result;
  owner = context;
  return owner ? kSuccess : retain_context(device, owner);
}

// The lane's context must be current, here and below.
void dismantle(Lane& lane) {
  if (lane.event) driver()->cuEventDestroy(lane.event);
  if (lane.stream) driver()->cuStreamDestroy(lane.stream);
  lane.event = nullptr;
  lane.stream = nullptr;
}

Result equip(Lane& lane, uint64_t life) {
  if (lane.stream && lane.life == life && life != 0) return kSuccess;
  // What an earlier life had has died with it.
  lane = {lane.shelf, nullptr, nullptr, life, {}};
  Event event = nullptr;
  Stream stream = nullptr;
  Result result = OMPMEM_CUDA_CALL(cuEventCreate, &event, kEventDisableTiming);
  if (result != kSuccess) return result;
  lane.event = event;
  result = OMPMEM_CUDA_CALL(cuStreamCreate, &stream, kStreamNonBlocking);
  if (result == kSuccess) lane.stream = stream;
  return result;
}

// Without `life` there would be no telling whether a cached stream has died with its context.
void end_use(Lane& lane) {
  if (lane.life == 0 || !lane.stream) dismantle(lane);
}

Result enqueue(Lane& lane, uint64_t life, DevicePointer to, DevicePointer from, size_t size) {
  Result result = equip(lane, life);
  if (result == kSuccess) result = require_legacy_stream();
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuEventRecord, lane.event, nullptr);
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuStreamWaitEvent, lane.stream, lane.event, 0);
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuMemcpyAsync, to, from, size, lane.stream);
  if (result != kSuccess) end_use(lane);
  return result;
}

Result finish(Lane& lane) {
  uint64_t life = 0;
  if (const Result result = identify(lane.shelf->context, life); result != kSuccess) return result;
  if (life != lane.life) return noted("cuStreamSynchronize", kContextIsDestroyed);
  return in_context(lane.shelf->context, [&] {
    const Result result = OMPMEM_CUDA_CALL(cuStreamSynchronize, lane.stream);
    if (!is_gone(result) && result != kInvalidHandle) end_use(lane);
    return result;
  });
}

}  // namespace

bool GOMP_OFFLOAD_copy_start(int device, void* to, const void* from, size_t size, void** transfer) {
  *transfer = nullptr;
  if (!driver()) return false;
  const auto target = reinterpret_cast<DevicePointer>(to);
  const auto source = reinterpret_cast<DevicePointer>(from);
  Context context = nullptr;
  Result result = find_owner(device, source, context);
  if (result == kSuccess && !context) result = find_owner(device, target, context);
  if (result != kSuccess || !context) return result == kSuccess;
  uint64_t life = 0;
  if (remember(context, life) != kSuccess) return false;
  Lane* lane = lanes.take(context);
  if (!lane) return true;
  result = in_context(context, [&] { return enqueue(*lane, life, target, source, size); });
  if (result == kSuccess)
    *transfer = lane;
  else
    lanes.put_back(lane);
  return result == kSuccess || result == kNeedsNewerDriver;
}

bool GOMP_OFFLOAD_copy_wait(void* transfer) {
  auto* lane = static_cast<Lane*>(transfer);
  const Result result = finish(*lane);
  lanes.put_back(lane);
  return result == kSuccess;
}
