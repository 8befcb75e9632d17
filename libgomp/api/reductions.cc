// The entry points of <ompmem/reduction.h>.
#include "libgomp/api/arguments.h"
#include "libgomp/reduction/queue.h"

using namespace ompmem;
using reduction::Queue;

namespace {

template <class Action>
ompmem_status with_queue(ompmem_reduction_queue handle, Action action) {
  const EntryScope entry;
  if (entry.interrupts()) return api::kInterrupting;
  Queue* queue = Queue::find(address_of(handle));
  return queue ? action(*queue) : OMPMEM_ERROR_INVALID_HANDLE;
}

}  // namespace

OMPMEM_EXPORT ompmem_status ompmem_reduction_begin(const ompmem_range* buffers, size_t count,
                                                   ompmem_reduction_queue* queue) {
  return api::make_handle(queue, [&](Handle& handle) {
    if (const ompmem_status status = api::require(buffers, "buffers")) return status;
    if (count == 0 || count > OMPMEM_REDUCTION_MOST_BUFFERS)
      return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "there are %zu buffers; pass 1 to %d", count,
                  OMPMEM_REDUCTION_MOST_BUFFERS);
    return Queue::begin({buffers, count}, handle);
  });
}

OMPMEM_EXPORT ompmem_status ompmem_reduction_post(ompmem_reduction_queue queue,
                                                  const ompmem_reduction_step* step) {
  if (const ompmem_status status = api::require(step, "step")) return status;
  return with_queue(queue, [&](Queue& it) { return it.post(*step); });
}

OMPMEM_EXPORT ompmem_status ompmem_reduction_wait(ompmem_reduction_queue queue) {
  return with_queue(queue, [](Queue& it) { return it.wait(); });
}

OMPMEM_EXPORT ompmem_status ompmem_reduction_end(ompmem_reduction_queue queue) {
  return with_queue(queue, [](Queue& it) { return it.end(); });
}

OMPMEM_EXPORT ompmem_status ompmem_reduction_release() {
  const EntryScope entry;
  if (entry.interrupts()) return api::kInterrupting;
  Queue::release_idle();
  return OMPMEM_SUCCESS;
}
