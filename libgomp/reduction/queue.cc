#include "libgomp/reduction/queue.h"

#include <bit>

#include "libgomp/device/table.h"
#include "libgomp/pointers/query.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"

namespace ompmem::reduction {
namespace {

// A forked child has no driver and so never takes it.
constinit Mutex reduction_mutex{LockRank::kReductions};
constinit HandleTable<Queue, 0x7271> reduction_handles;
constinit List<Queue> idle_reduction_queues[device::kMostDevices];

bool has_reduction_kernel(const Plugin* plugin) {
  return plugin && plugin->reduction_create && plugin->reduction_reaches &&
         plugin->reduction_start && plugin->reduction_post && plugin->reduction_wait &&
         plugin->reduction_stop && plugin->reduction_destroy;
}

// 0 for what is no type. C may pass any.
size_t element_size(int type) {
  switch (type) {
    case OMPMEM_REDUCE_INT8:
    case OMPMEM_REDUCE_UINT8: return 1;
    case OMPMEM_REDUCE_INT16:
    case OMPMEM_REDUCE_UINT16: return 2;
    case OMPMEM_REDUCE_INT32:
    case OMPMEM_REDUCE_UINT32:
    case OMPMEM_REDUCE_FLOAT: return 4;
    case OMPMEM_REDUCE_INT64:
    case OMPMEM_REDUCE_UINT64:
    case OMPMEM_REDUCE_DOUBLE: return 8;
    default: return 0;
  }
}

}  // namespace

ompmem_status Queue::begin(std::span<const ompmem_range> buffers, Handle& handle) {
  if (plugins::were_dropped() || plugins::drivers_are_closing())
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "there is no driver after fork or late in exit; reduce on the host");
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  if (const ompmem_status status = pointers::describe(buffers[0].address, info)) return status;
  if (info.kind != OMPMEM_KIND_DEVICE || info.device < 0 || info.device >= device::kMostDevices)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the first buffer, at %p, is no GPU's own memory; put one first that is",
                buffers[0].address);
  const DriverScope scope;
  Queue* queue = nullptr;
  if (const ompmem_status status = obtain(info.device, buffers[0], queue); !queue) return status;
  const ompmem_status status = queue->start(buffers);
  if (status)
    queue->retire();
  else
    handle = queue->handle_;
  return status;
}

Queue* Queue::find(Handle handle) {
  Queue* queue = plugins::were_dropped() ? nullptr : reduction_handles.find(handle);
  if (!queue)
    fail(OMPMEM_ERROR_INVALID_HANDLE,
         "that is no reduction queue, or one that has ended; use what ompmem_reduction_begin gave");
  return queue;
}

void Queue::release_idle() {
  if (plugins::were_dropped() || plugins::drivers_are_closing()) return;
  const DriverScope scope;
  for (List<Queue>& idle : idle_reduction_queues) {
    const auto take = [&] {
      const Lock lock(reduction_mutex);
      return idle.pop_front();
    };
    while (Queue* queue = take()) queue->destroy();
  }
}

// A device may have several contexts, and each needs queues of its own.
ompmem_status Queue::obtain(int device, ompmem_range memory, Queue*& queue) {
  const auto [plugin, ordinal] = device::plugin_of(device);
  if (!has_reduction_kernel(plugin))
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "the plugin of device %d has no reduction kernel; reduce on the host", device);
  {
    const Lock lock(reduction_mutex);
    for (Queue& idle : idle_reduction_queues[device]) {
      if (!idle.reaches({memory.address, 1})) continue;
      idle_reduction_queues[device].remove(queue = &idle);
      return OMPMEM_SUCCESS;
    }
  }
  plugins::note_driver_in_use();
  void* theirs = plugin->reduction_create(ordinal, memory.address);
  if (!theirs) return plugin->fail(ordinal, "make a reduction queue");
  queue = metadata::create<Queue>(device, *plugin, ordinal, theirs);
  if (!queue) {
    plugin->reduction_destroy(theirs);
    return fail_for_metadata();
  }
  if (queue->reaches({memory.address, 1})) return OMPMEM_SUCCESS;
  // On the free list it would never be chosen, and each attempt would add another.
  std::exchange(queue, nullptr)->destroy();
  return fail(OMPMEM_ERROR_UNSUPPORTED, "no kernel reaches %p; reduce on the host", memory.address);
}

ompmem_status Queue::start(std::span<const ompmem_range> buffers) {
  for (const ompmem_range& buffer : buffers)
    if (!reaches(buffer))
      return fail(OMPMEM_ERROR_UNSUPPORTED,
                  "the kernel on device %d cannot reach the %zu bytes at %p; each buffer must lie "
                  "in one block of pinned memory, or of device memory in the first one's context",
                  device_, buffer.size, buffer.address);
  std::fill(std::copy(buffers.begin(), buffers.end(), buffers_), std::end(buffers_),
            ompmem_range{});
  if (!publish()) return fail_for_metadata();
  if (plugin_.reduction_start(theirs_)) return OMPMEM_SUCCESS;
  const ompmem_status status = break_down("launch the reduction kernel");
  plugin_.reduction_stop(theirs_);
  return status;
}

bool Queue::publish() {
  const Lock lock(reduction_mutex);
  auto* slot = reduction_handles.take();
  if (!slot) return false;
  slot->object = this;
  slot->handle = handle_ = slot->next_handle();
  return true;
}

bool Queue::reaches(ompmem_range buffer) const {
  return plugin_.reduction_reaches(theirs_, buffer.address, buffer.size);
}

// A kernel's bad access would ruin the program's whole context.
ompmem_status Queue::check(const ompmem_reduction_step& step) const {
  const int op = std::bit_cast<int>(step.op), type = std::bit_cast<int>(step.type);
  const size_t size = element_size(type);
  if (op < OMPMEM_REDUCE_SUM || op > OMPMEM_REDUCE_MAX || size == 0)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the step has operation %d and type %d; pass OMPMEM_REDUCE_ values", op, type);
  if (!step.left || !step.result)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the step's `left` or `result` is null; pass addresses");
  const void* const arrays[] = {step.left, step.right, step.result, step.second_result};
  for (const void* array : arrays) {
    const auto holds_it = [&](ompmem_range buffer) {
      const size_t offset = address_of(array) - address_of(buffer.address);
      return offset <= buffer.size && step.count <= (buffer.size - offset) / size;
    };
    if (array && (address_of(array) % size != 0 || std::ranges::none_of(buffers_, holds_it)))
      return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                  "the %zu elements at %p must be aligned to %zu bytes, and lie in a buffer that "
                  "ompmem_reduction_begin was given",
                  step.count, array, size);
  }
  return OMPMEM_SUCCESS;
}

ompmem_status Queue::post(const ompmem_reduction_step& step) {
  if (const ompmem_status status = check(step)) return status;
  if (const ompmem_status status = wait()) return status;
  const DriverScope scope;
  plugin_.reduction_post(theirs_, &step);
  return OMPMEM_SUCCESS;
}

ompmem_status Queue::wait() {
  const DriverScope scope;
  return plugin_.reduction_wait(theirs_) ? OMPMEM_SUCCESS : break_down("finish a reduction");
}

ompmem_status Queue::end() {
  const DriverScope scope;
  ompmem_status status = wait();
  if (!plugin_.reduction_stop(theirs_) && !status) status = break_down("stop the reduction kernel");
  retire();
  return status;
}

ompmem_status Queue::break_down(const char* action) {
  is_broken_ = true;
  return plugin_.fail(ordinal_, action);
}

void Queue::retire() {
  {
    const Lock lock(reduction_mutex);
    if (const Handle handle = std::exchange(handle_, 0)) {
      reduction_handles.withdraw(handle);
      reduction_handles.vacate(index_of(handle));
    }
    if (!is_broken_) return idle_reduction_queues[device_].push_front(this);
  }
  destroy();
}

void Queue::destroy() {
  plugin_.reduction_destroy(theirs_);
  metadata::destroy(this);
}

}  // namespace ompmem::reduction
