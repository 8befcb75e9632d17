// The records of watched blocks, and the quarantine that delays their reuse.
//  - A block of the pool is found through its label, which holds its entry's number.
//  - Whoever changes an entry's state from kLive owns the block.
//  - An entry becomes kLeaving only under the ledger's lock, so its block stays while that is held.
#pragma once

#include <algorithm>
#include <optional>

#include "libgomp/support/bits.h"
#include "libgomp/support/callback.h"
#include "libgomp/watch/entries.h"

namespace ompmem::watch::ledger {

// A small block that has served its time waits, as kLeaving, for the freeing thread's next
// allocation. That takes over its entry without a lock, and the block too if it fits. Null if none
// is waiting.
Entry* take_due();

// An entry for a block of that heap: `vacant`, or any if that is null. Null if there is no memory.
// Like one that was due, it is filled in and opened, or given back.
Entry* reserve(const pool::Heap& heap, Entry* vacant = nullptr);
void give_back(Entry& entry);

inline pool::Label label_for(const Entry& entry) { return {entry.number, 1}; }
Entry* entry_of(pool::Label label);

// The calling thread's latest block of the pool, which is often the next that it frees.
struct Latest {
  uintptr_t hidden_block;
  Entry* entry;
};
[[gnu::visibility("hidden"),
  gnu::tls_model("initial-exec")]] extern constinit thread_local Latest latest;

inline void open(Entry& entry) {
  latest = {entry.record.hidden_block, &entry};
  entry.shelf.load(std::memory_order_relaxed)
      ->live_bytes.fetch_add(entry.record.size, std::memory_order_relaxed);
  entry.open();
}

// These two are for malloc's blocks, which skip the quarantine.
bool open_for_malloc(const Record& record);
void close_for_malloc(Entry& entry);

// The entry of the block, live or in quarantine, that starts there; or null.
Entry* search(const void* block);
inline Entry* find(const void* block) {
  const bool is_latest =
      latest.hidden_block == Record::hide(block) && latest.entry && latest.entry->describes(block);
  return is_latest ? latest.entry : search(block);
}

// For what find() gave. Of two threads that free one block at once, the second gets false.
inline bool mark_freed(Entry& entry, const void* block, const void* caller) {
  uintptr_t live = Entry::kLive;
  return entry.state.compare_exchange_strong(
             live, std::max<uintptr_t>(address_of(caller), Entry::kLive + 1)) &&
         entry.record.hidden_block == Record::hide(block);
}

// The record of the innermost block whose extent holds the address. It looks at all of them.
std::optional<Record> find_around(const void* address);

// Gets each block that leaves the ledger, with no lock held. `freed_at` is null for a live one.
using Retire = void (*)(const Record& record);

// Takes in a freed block, and retires those that have waited long enough.
void quarantine(Entry& entry, Retire retire);

// False if the quarantine was empty.
bool empty_quarantine(Retire retire);

// Retires all the heap's blocks, and waits for those that other threads are retiring.
void remove_all_of(const pool::Heap& heap, Retire retire);

// `visit` runs under a lock, so it may not allocate. The second tells addresses and sizes.
void for_each(Callback<const Record&> visit);
void for_each_live(const pool::Heap& heap, Callback<const void*, size_t> visit);

size_t live_bytes(const pool::Heap& heap);

void on_fork(ForkPhase phase);

}  // namespace ompmem::watch::ledger
