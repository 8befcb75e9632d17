// A transfer has a non-blocking stream to itself, in the context that owns the device's memory, and
// an event that puts it behind the legacy stream.
#include <ompmem/plugin.h>

#include "plugin/cuda/context.h"
#include "plugin/cuda/event_cache.h"
#include "plugin/cuda/lifetime.h"
#include "plugin/last_error.h"

using namespace ompmem::cuda;

namespace {

using Channel = EventCache::Entry;

constinit EventCache channels;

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

// The channel's context must be current, here and below.
void dismantle(Channel& channel) {
  if (channel.event) driver()->cuEventDestroy(channel.event);
  if (channel.stream) driver()->cuStreamDestroy(channel.stream);
  channel.event = nullptr;
  channel.stream = nullptr;
}

Result equip(Channel& channel, uint64_t life) {
  if (channel.stream && channel.life == life && life != 0) return kSuccess;
  // What an earlier life had has died with it.
  channel = {channel.shelf, nullptr, nullptr, life, {}};
  Event event = nullptr;
  Stream stream = nullptr;
  Result result = OMPMEM_CUDA_CALL(cuEventCreate, &event, kEventDisableTiming);
  if (result != kSuccess) return result;
  channel.event = event;
  result = OMPMEM_CUDA_CALL(cuStreamCreate, &stream, kStreamNonBlocking);
  if (result == kSuccess) channel.stream = stream;
  return result;
}

// Without `life` there would be no telling whether a cached stream has died with its context.
void end_use(Channel& channel) {
  if (channel.life == 0 || !channel.stream) dismantle(channel);
}

Result enqueue(Channel& channel, uint64_t life, DevicePointer to, DevicePointer from, size_t size) {
  Result result = equip(channel, life);
  if (result == kSuccess) result = require_legacy_stream();
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuEventRecord, channel.event, nullptr);
  if (result == kSuccess)
    result = OMPMEM_CUDA_CALL(cuStreamWaitEvent, channel.stream, channel.event, 0);
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuMemcpyAsync, to, from, size, channel.stream);
  if (result != kSuccess) end_use(channel);
  return result;
}

Result finish(Channel& channel) {
  uint64_t life = 0;
  if (const Result result = identify(channel.shelf->context, life); result != kSuccess)
    return result;
  if (life != channel.life) return noted("cuStreamSynchronize", kContextIsDestroyed);
  return in_context(channel.shelf->context, [&] {
    const Result result = OMPMEM_CUDA_CALL(cuStreamSynchronize, channel.stream);
    if (!is_gone(result) && result != kInvalidHandle) end_use(channel);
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
  Channel* channel = channels.take(context);
  if (!channel) return true;
  result = in_context(context, [&] { return enqueue(*channel, life, target, source, size); });
  if (result == kSuccess)
    *transfer = channel;
  else
    channels.put_back(channel);
  return result == kSuccess || result == kNeedsNewerDriver;
}

bool GOMP_OFFLOAD_copy_wait(void* transfer) {
  auto* channel = static_cast<Channel*>(transfer);
  const Result result = finish(*channel);
  channels.put_back(channel);
  return result == kSuccess;
}
