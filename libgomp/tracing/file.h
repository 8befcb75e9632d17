// This process's trace file. It is mapped and shared, so what is stored outlives a SIGKILL. It is
// made when the first record needs it.
#pragma once

#include <atomic>
#include <cstring>
#include <string_view>

#include "libgomp/support/bits.h"
#include "libgomp/support/process.h"
#include "libgomp/tracing/format.h"

namespace ompmem::tracing::file {

// Fixes what the path means now. False, with a message, if that cannot be done.
bool choose(std::string_view path);

inline constexpr size_t kSegmentSize = 8 * kMiB;
inline constexpr size_t kSegmentSlots = kSegmentSize / sizeof(format::Record);
inline constexpr size_t kMostSegments = 16384;

// These are here for the inline functions below, which every event calls.
[[gnu::visibility("hidden")]] extern constinit std::atomic<uint64_t> cursor;
// The slots below it are mapped and have their room on the disk, so a store can fault only
// if someone shortens the file.
[[gnu::visibility("hidden")]] extern constinit std::atomic<uint64_t> limit;
[[gnu::visibility("hidden")]] extern constinit std::atomic<bool> stopped;
[[gnu::visibility(
    "hidden")]] extern constinit format::Record** segments;  // Null until there is a file.
bool wait_for_room(uint64_t end);

// The index of the first of `count` slots in a row, or 0 once the trace has stopped.
inline uint64_t reserve(unsigned count) {
  // Whoever learns of a block's reuse has synchronised with its free, so no more order is needed.
  const uint64_t index = cursor.fetch_add(count, std::memory_order_relaxed);
  const uint64_t end = index + count;
  return end <= limit.load(std::memory_order_acquire) || wait_for_room(end) ? index : 0;
}

inline format::Record* slot(uint64_t index) {
  return segments[index / kSegmentSlots] + index % kSegmentSlots;
}

inline void store(format::Record* slot, const format::Record& record) {
  uint64_t head = 0;
  memcpy(&head, &record, sizeof head);
  slot->address = record.address;
  slot->size = record.size;
  slot->value = record.value;
  __atomic_store_n(reinterpret_cast<uint64_t*>(slot), head, __ATOMIC_RELEASE);
}

inline bool is_open() { return limit != 0; }
inline bool has_stopped() { return stopped.load(std::memory_order_relaxed); }

// For each thread to call now and then. If the file is emptied, the trace stops and no more.
void guard_stores();

// For the header. The name must last.
void note_backend(const char* name);

// Writes the end and cuts the file to size. Other threads may go on; their records are dropped.
void close();

// A child gets a file of its own.
void on_fork(ForkPhase phase);

}  // namespace ompmem::tracing::file
