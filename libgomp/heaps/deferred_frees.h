// A pool's freed blocks that a device may still be using. Each awaits the pool's fence, or a marker
// in one queue of work.
//  - The lock is never held over a call of a driver, a user's fence or a release.
//  - One thread at a time works on a queue, or fences; the others pass it by.
#pragma once

#include "libgomp/heaps/fence.h"
#include "libgomp/heaps/fence_pacing.h"
#include "libgomp/heaps/locate.h"
#include "libgomp/pool/pending_frees.h"
#include "libgomp/support/address_map.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/ordered_set.h"

namespace ompmem::heaps {

inline ompmem_status fail_for_double_free(const void* block) {
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "double free of the block at %p; free each block once",
              block);
}

// A place in one of a device's queues of work.
struct Marker {
  PluginDevice device;
  ompmem_plugin_marker place{};
};

class DeferredFrees final : public pool::PendingFrees {
 public:
  explicit DeferredFrees(Pool& pool) : pool_(pool) {}
  Pool& pool() const { return pool_; }

  // `most_bytes` may accumulate for the sake of fewer fences.
  void open(const Fence& fence, size_t most_bytes);

  // Waits for everything. After an error the blocks are dropped instead of being released.
  ompmem_status close();

  ompmem_status await_fence(const LiveBlock& block, const void* caller);
  ompmem_status await_marker(const LiveBlock& block, const void* caller, const Marker& marker);
  bool contains(const void* address) { return bytes() != 0 && has_entry_for(address); }

  void note_request() { pacing_.note_request(); }
  void release_for(size_t size) override;
  bool collect() override;

  // Releases what needs no waiting, and returns its size. With `every_signal`, no thread will read
  // a signal again that had completed before.
  size_t poll(bool every_signal = false);

  // Does nothing if no block awaits it. `after_other` waits for another thread's first.
  ompmem_status fence(bool after_other = true);

  uint64_t fence_count() const { return fence_count_; }
  void on_fork(ForkPhase phase);

 private:
  struct Entry {
    LiveBlock block;
    const void* caller;
    ompmem_plugin_marker marker;
    Links<Entry> links;
  };

  struct Queue {
    PluginDevice device;
    std::pair<uintptr_t, uint64_t> key;  // The plugin, and its number for the queue.
    List<Entry> entries;                 // Never empty unless it is busy.
    bool is_busy = false;
    Links<Queue> links;

    bool is_signal() const { return bool{device.plugin->mark_signal}; }
  };

  struct Batch {
    List<Entry> entries;
    size_t count = 0;
    size_t bytes = 0;
    Buffer<void*> contexts;
  };

  struct Progress {
    size_t released = 0;
    ompmem_status status = OMPMEM_SUCCESS;
  };

  ompmem_status enter(const LiveBlock& block, const void* caller, Entry*& entry);
  bool has_entry_for(const void* address);
  bool note_context(void* context);
  void release(List<Entry>& entries);
  Progress advance(Queue& queue, bool wait);
  Queue* leave(Queue& queue);
  ompmem_status wait_for_release(uint64_t seen, bool for_all);
  ompmem_status wait_beyond(uint64_t seen) override;

  Pool& pool_;
  Fence fence_;
  std::atomic<uint64_t> fence_count_{0};
  std::atomic<size_t> fencing_bytes_{0};  // Of the batch whose fence is running.

  Mutex mutex_{LockRank::kOnePool};
  AddressMap<bool> addresses_;
  Batch batch_;
  FencePacing pacing_;
  OrderedSet<Queue, &Queue::key> queues_by_key_;
  List<Queue> queues_;  // The oldest first.
  List<Entry> spare_entries_;
};

}  // namespace ompmem::heaps
