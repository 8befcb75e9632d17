// A pool hides memory bugs. So under OMPMEM_CHECK, a sanitizer or Valgrind, blocks are watched:
// each gets red zones and a record, and waits in quarantine once it is freed. No fast path opens.
#pragma once

#include <atomic>

#include "libgomp/pool/heap.h"
#include "libgomp/watch/entries.h"

namespace ompmem::watch {

enum class Level : uint8_t { kUndecided, kOff, kByTool, kByCheck };
[[gnu::visibility("hidden")]] extern constinit std::atomic<Level> level;
Level decide_level();

inline bool is_on() {
  const Level known = level.load(std::memory_order_relaxed);
  return known != Level::kOff && (known != Level::kUndecided || decide_level() != Level::kOff);
}

// OMPMEM_CHECK, which also refuses what libgomp would let pass.
inline bool is_checking() {
  return is_on() && level.load(std::memory_order_relaxed) == Level::kByCheck;
}

struct Request {
  pool::Heap& heap;
  MemoryKind kind;
  size_t size;
  size_t alignment;
  bool zeroed;
  pool::Label label;
  uintptr_t allocator;
  const void* caller;
  bool from_heap_only = false;  // Else a sanitizer's malloc may serve an ordinary block.
};
pool::Allocation allocate(const Request& request);

// The entry of the live block that starts at any address; or null.
Entry* live_at(const void* address);

// The same for one that holds the address, which lies in that block of a heap.
Entry* live_around(const void* address, const pool::Block& room);

// The sizes of the heap's live blocks, without red zones or the quarantine. It looks at every
// block.
size_t live_bytes(const pool::Heap& heap);

// Damage, or another thread's free of the same block, stops the program.
void free(Entry& entry, void* block, const void* caller);

// For a pointer into a heap that starts no live block.
[[noreturn]] void stop_at_bad_free(const void* pointer, const void* caller);

// Stops the program with "`what` at CALLER: the BLOCK".
[[noreturn]] void stop(const char* what, const Record& record, const void* caller);

// False if it was empty.
bool empty_quarantine();

// For a heap that is about to be destroyed with all its chunks, and that no thread uses any more.
// Checks its blocks, live or in quarantine, and drops their records. None goes back to the heap,
// and none is a leak.
void forget(pool::Heap& heap);

// Looks for damage, and lists leaks.
void check_at_exit();

void on_fork(ForkPhase phase);

}  // namespace ompmem::watch
