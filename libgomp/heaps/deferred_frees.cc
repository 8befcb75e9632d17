#include "libgomp/heaps/deferred_frees.h"

#include "libgomp/heaps/blocks.h"
#include "libgomp/support/driver_scope.h"

namespace ompmem::heaps {
namespace {

// A user's fence or free may allocate, and must not then wait for itself.
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned callbacks_running = 0;

struct InCallback {
  InCallback() { ++callbacks_running; }
  InCallback(const InCallback&) = delete;
  ~InCallback() { --callbacks_running; }
};

ompmem_status test(PluginDevice device, const ompmem_plugin_marker& marker, bool wait,
                   bool& reached) {
  reached = plugins::were_dropped();
  const DriverScope scope;
  return reached || device.plugin->test_marker(&marker, wait, &reached)
             ? OMPMEM_SUCCESS
             : device.plugin->fail(device.ordinal, "tell whether its work is done");
}

}  // namespace

void DeferredFrees::open(const Fence& fence, size_t most_bytes) {
  fence_ = fence;
  fence_count_ = 0;
  pacing_.begin(most_bytes);
}

ompmem_status DeferredFrees::close() {
  ompmem_status status = OMPMEM_SUCCESS;
  for (bool progressed = true; progressed && bytes() != 0;) {
    const uint64_t seen = releases_;
    status = wait_for_release(seen, true);
    progressed = releases_ != seen;
  }
  const Lock lock(mutex_);
  const auto drop = [](List<Entry>& entries) {
    while (Entry* entry = entries.pop_front()) metadata::destroy(entry);
  };
  while (Queue* queue = queues_.pop_front()) {
    drop(queue->entries);
    queues_by_key_.erase(queue);
  }
  drop(batch_.entries);
  drop(spare_entries_);
  batch_.contexts.reset();
  batch_ = {};
  addresses_.reset();
  bytes_ = markers_ = 0;
  return status;
}

// The caller holds the lock, and puts the entry on a list.
ompmem_status DeferredFrees::enter(const LiveBlock& block, const void* caller, Entry*& entry) {
  if (addresses_.find(block.address)) return fail_for_double_free(block.address);
  entry = spare_entries_.empty() ? metadata::create<Entry>() : spare_entries_.pop_front();
  if (!entry || !addresses_.insert(block.address, true)) {
    metadata::destroy(entry);
    return fail_for_metadata();
  }
  entry->block = block;
  entry->caller = caller;
  bytes_ += block.size;
  return OMPMEM_SUCCESS;
}

bool DeferredFrees::note_context(void* context) {
  return !context || std::ranges::count(batch_.contexts, context) != 0 ||
         batch_.contexts.append(context);
}

ompmem_status DeferredFrees::await_fence(const LiveBlock& block, const void* caller) {
  void* const context = fence_.current_context();
  const Lock lock(mutex_);
  Entry* entry = nullptr;
  if (!note_context(context)) return fail_for_metadata();
  if (const ompmem_status status = enter(block, caller, entry)) return status;
  batch_.entries.push_back(entry);
  ++batch_.count;
  batch_.bytes += block.size;
  pacing_.note_free();
  return OMPMEM_SUCCESS;
}

ompmem_status DeferredFrees::await_marker(const LiveBlock& block, const void* caller,
                                          const Marker& marker) {
  // A second free must not slip into a thread cache.
  pool::page_map::divert_frees(block.address);
  Queue* queue = nullptr;
  {
    const Lock lock(mutex_);
    const std::pair key(address_of(marker.device.plugin), marker.place.queue);
    queue = queues_by_key_.first_where([&](const Queue& it) { return it.key >= key; });
    const bool is_new = !queue || queue->key != key;
    if (is_new && !(queue = queues_by_key_.insert({marker.device, key, {}, false, {}})))
      return fail_for_metadata();
    Entry* entry = nullptr;
    if (const ompmem_status status = enter(block, caller, entry)) {
      if (is_new) queues_by_key_.erase(queue);
      return status;
    }
    entry->marker = marker.place;
    ++markers_;
    queue->entries.push_back(entry);
    if (is_new) queues_.push_back(queue);
    if (is_new || std::exchange(queue->is_busy, true)) return OMPMEM_SUCCESS;
  }
  // So that a stream has few markers in flight, even if the pool never runs short.
  advance(*queue, false);
  const Lock lock(mutex_);
  leave(*queue);
  return OMPMEM_SUCCESS;
}

bool DeferredFrees::has_entry_for(const void* address) {
  const Lock lock(mutex_);
  return addresses_.find(address) != nullptr;
}

void DeferredFrees::release(List<Entry>& entries) {
  {
    // Once a block is released, its address may be freed again.
    const Lock lock(mutex_);
    for (const Entry& entry : entries) addresses_.erase(entry.block.address);
  }
  size_t released = 0;
  const InCallback in_callback;
  for (const Entry& entry : entries) {
    free_now(entry.block, entry.caller);
    released += entry.block.size;
  }
  const Lock lock(mutex_);
  ++releases_;
  bytes_ -= released;
  while (Entry* entry = entries.pop_front()) spare_entries_.push_front(entry);
}

// For a queue that the caller has made busy. It waits for the first entry at most.
DeferredFrees::Progress DeferredFrees::advance(Queue& queue, bool wait) {
  Progress progress;
  List<Entry> done;
  for (bool reached = false;; wait = false) {
    const Entry* first = nullptr;
    {
      const Lock lock(mutex_);
      if (reached) done.push_back(queue.entries.pop_front());
      markers_ -= reached;
      first = queue.entries.front();
    }
    if (!first || (progress.status = test(queue.device, first->marker, wait, reached)) || !reached)
      break;
    progress.released += first->block.size;
  }
  if (!done.empty()) release(done);
  return progress;
}

// The caller holds the lock. Returns the next queue.
DeferredFrees::Queue* DeferredFrees::leave(Queue& queue) {
  Queue* next = List<Queue>::next(&queue);
  queue.is_busy = false;
  if (queue.entries.empty()) {
    queues_.remove(&queue);
    queues_by_key_.erase(&queue);
  }
  return next;
}

size_t DeferredFrees::poll(bool every_signal) {
  size_t released = 0;
  // A thread stays at a signal only for a moment.
  for (;; nap()) {
    bool missed = false;
    for (Queue* queue = nullptr;; released += advance(*queue, false).released) {
      const Lock lock(mutex_);
      queue = queue ? leave(*queue) : queues_.front();
      for (; queue && std::exchange(queue->is_busy, true); queue = List<Queue>::next(queue))
        missed |= every_signal && callbacks_running == 0 && queue->is_signal();
      if (!queue) break;
    }
    if (!missed) return released;
  }
}

ompmem_status DeferredFrees::fence(bool after_other) {
  Batch batch;
  for (;; nap()) {
    const Lock lock(mutex_);
    if (fencing_bytes_ != 0 && after_other && callbacks_running == 0) continue;
    if (fencing_bytes_ != 0 || batch_.count == 0) return OMPMEM_SUCCESS;
    batch = std::exchange(batch_, {});
    fencing_bytes_ = batch.bytes;
    pacing_.note_fence(batch.count);
    break;
  }
  ++fence_count_;
  const ompmem_status status = [&] {
    const InCallback in_callback;
    return fence_.wait({batch.contexts.begin(), batch.contexts.size()});
  }();
  if (status == OMPMEM_SUCCESS) release(batch.entries);
  const Lock lock(mutex_);
  fencing_bytes_ = 0;
  // If a context cannot be remembered, its blocks must never be reused.
  if (status && std::ranges::all_of(batch.contexts, [&](void* it) { return note_context(it); })) {
    while (Entry* entry = batch.entries.pop_front()) batch_.entries.push_back(entry);
    batch_.count += batch.count;
    batch_.bytes += batch.bytes;
  }
  batch.contexts.reset();
  return status;
}

void DeferredFrees::release_for(size_t size) {
  if (poll() >= size) return;
  // A user's fence may be waiting for this very thread.
  if (fencing_bytes_ >= size && callbacks_running == 0 && !fence_.is_users()) {
    for (const uint64_t running = fence_count_; fencing_bytes_ != 0 && fence_count_ <= running + 1;)
      nap();
    return;
  }
  {
    const Lock lock(mutex_);
    if (batch_.bytes < size || !pacing_.is_worth_it(batch_.count, batch_.bytes)) return;
  }
  fence(!fence_.is_users());
}

bool DeferredFrees::collect() {
  const uint64_t seen = releases_;
  poll();
  if (!fence_.is_users()) fence();
  return releases_ != seen;
}

// It gives up at an error, and when nothing is left that it could wait for. Unless all are wanted,
// several queues are polled, since any may finish first.
ompmem_status DeferredFrees::wait_for_release(uint64_t seen, bool for_all) {
  for (;; nap()) {
    if (const ompmem_status status = releases_ == seen ? fence() : OMPMEM_SUCCESS) return status;
    Queue* queue = nullptr;
    bool may_block = for_all;
    {
      const Lock lock(mutex_);
      if (releases_ != seen) return OMPMEM_SUCCESS;
      queue = queues_.front();
      while (queue && std::exchange(queue->is_busy, true)) queue = List<Queue>::next(queue);
      const bool is_idle = queues_.empty() && batch_.count == 0 && fencing_bytes_ == 0;
      if (!queue && (is_idle || callbacks_running != 0)) return OMPMEM_SUCCESS;
      if (!queue) continue;
      may_block |= queues_.front() == queues_.back() && !queue->is_signal();
    }
    const ompmem_status status = advance(*queue, may_block).status;
    {
      const Lock lock(mutex_);
      leave(*queue);
    }
    if (!may_block) poll();
    if (status) return status;
  }
}

ompmem_status DeferredFrees::wait_beyond(uint64_t seen) {
  // Released blocks may lie in quarantine, and are better than a wait for a slow stream.
  if (markers_ != 0 && watch::empty_quarantine()) {
    poll();
    ++releases_;
  }
  return wait_for_release(seen, false);
}

void DeferredFrees::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kRepair) {
    // What other threads were releasing stays pending for good.
    fencing_bytes_ = 0;
    for (Queue* queue = queues_.front(); queue;) queue = leave(*queue);
  }
  mutex_.hold_across_fork(phase);
}

}  // namespace ompmem::heaps
