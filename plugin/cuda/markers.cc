// A marker is an event in the stream's context. Its first word of data is the cache's entry, or
// null if there was no context and therefore no work.
#include <ompmem/plugin.h>

#include <atomic>

#include "plugin/cuda/context.h"
#include "plugin/cuda/event_cache.h"
#include "plugin/cuda/lifetime.h"
#include "plugin/last_error.h"

using namespace ompmem::cuda;

namespace {

using Entry = EventCache::Entry;

constinit EventCache events;

bool is_default(Stream stream) { return reinterpret_cast<uintptr_t>(stream) <= kPerThreadStream; }

// A thread without a context uses the device's primary one, as the CUDA runtime does.
Result find_context(int device, Stream stream, Context& context, uint64_t& life) {
  Result result = is_default(stream) ? remember_current(context, life)
                                     : OMPMEM_CUDA_CALL(cuStreamGetCtx, stream, &context);
  if (result != kSuccess || (context && is_default(stream))) return result;
  if (!context) result = context_if_active(device, context);
  return result == kSuccess && context ? remember(context, life) : result;
}

// Handles are the addresses of distinct, aligned objects, which leaves the odd numbers free.
uint64_t queue_of(Stream stream, const EventCache::Shelf& shelf) {
  if (!is_default(stream)) return reinterpret_cast<uintptr_t>(stream);
  if (reinterpret_cast<uintptr_t>(stream) != kPerThreadStream)
    return reinterpret_cast<uintptr_t>(shelf.context);
  static constinit std::atomic<uint32_t> thread_count = 0;
  static constinit thread_local uint64_t thread_number = 0;
  if (thread_number == 0) thread_number = ++thread_count;
  return thread_number << 32 | shelf.number << 1 | 1;
}

// Without `life` there would be no telling whether a cached event has died with its context.
void retire(Entry* entry) {
  if (entry->life == 0 && entry->event) {
    driver()->cuEventDestroy(entry->event);
    entry->event = nullptr;
  }
  events.put_back(entry);
}

// Work that is being captured into a graph runs at times that no event can tell.
Result refuse_capture(Stream stream) {
  int status = 0;
  const Result result = OMPMEM_CUDA_CALL(cuStreamIsCapturing, stream, &status);
  if (result != kSuccess || status == 0) return result;
  ompmem::plugin::set_last_error(
      "the stream is being captured into a graph; free the block after the graph's last launch");
  return kNotReady;
}

// The context must be current.
Result mark(Context context, uint64_t life, Stream stream, ompmem_plugin_marker& marker) {
  Result result = refuse_capture(stream);
  if (result != kSuccess) return result;
  Entry* entry = events.take(context);
  if (!entry) {
    ompmem::plugin::set_last_system_error("malloc");
    return kOutOfMemory;
  }
  if (!entry->event || entry->life != life) {
    result = OMPMEM_CUDA_CALL(cuEventCreate, &entry->event, kEventDisableTiming);
    if (result != kSuccess) entry->event = nullptr;
    entry->life = life;
  }
  if (result == kSuccess) result = OMPMEM_CUDA_CALL(cuEventRecord, entry->event, stream);
  if (result == kSuccess)
    marker = {queue_of(stream, *entry->shelf), {reinterpret_cast<uintptr_t>(entry), 0}};
  else
    retire(entry);
  return result;
}

Result test(const Entry& entry, bool wait) {
  uint64_t life = 0;
  if (const Result result = identify(entry.shelf->context, life); result != kSuccess) return result;
  if (life != entry.life) return kContextIsDestroyed;
  // In its own context, so that an error cannot be about the thread's.
  return in_context(entry.shelf->context, [&] {
    if (wait) return OMPMEM_CUDA_CALL(cuEventSynchronize, entry.event);
    const Result result = driver()->cuEventQuery(entry.event);
    return result == kNotReady ? result : noted("cuEventQuery", result);
  });
}

}  // namespace

bool GOMP_OFFLOAD_mark_stream(int device, void* handle, ompmem_plugin_marker* marker) {
  *marker = {};
  if (!driver()) return false;
  auto* stream = static_cast<Stream>(handle);
  Context context = nullptr;
  uint64_t life = 0;
  Result result = find_context(device, stream, context, life);
  if (result == kSuccess && context)
    result = in_context(context, [&] { return mark(context, life, stream, *marker); });
  return result == kSuccess || is_gone(result);
}

bool GOMP_OFFLOAD_test_marker(const ompmem_plugin_marker* marker, bool wait, bool* reached) {
  auto* entry = reinterpret_cast<Entry*>(marker->data[0]);
  const Result result = entry ? test(*entry, wait) : kSuccess;
  // The second is how a driver without `life` tells of a reset.
  const bool has_died = is_gone(result) || (result == kInvalidHandle && entry->life == 0);
  *reached = result == kSuccess || has_died;
  if (entry && has_died) entry->event = nullptr;
  if (entry && *reached) retire(entry);
  return *reached || result == kNotReady;
}
