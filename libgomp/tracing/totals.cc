#include "libgomp/tracing/totals.h"

#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>

#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"
#include "libgomp/support/shelter.h"
#include "libgomp/tracing/arrays.h"
#include "libgomp/tracing/findings.h"
#include "libgomp/tracing/identity.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem::tracing::totals {
namespace {

using format::Record;
using format::Type;
using Counter = std::atomic<uint64_t>;

struct alignas(kCacheLine) Row {
  Counter live, peak, allocations, fallbacks, failures;
  Counter mapped, from_driver, calls, nanoseconds;
  Counter copied;
};
constinit Row rows[format::kKindCount] = {};
constinit Counter small_copies{0};  // Their bytes.
constinit Counter live_in_maps{0}, peak_of_maps{0};
constinit Counter regions_on_host{0}, site_on_host{0};
constinit std::atomic<bool> has_unseen_copies{false};
constinit std::atomic<bool> is_active{false};

Row& row_of(const Record& record) { return rows[static_cast<unsigned>(record.kind)]; }

bool is_of_a_map(const Record& block) { return (block.flags & format::kMapped) != 0; }

void grow(Counter& live, Counter& peak, uint64_t size) {
  const uint64_t now = live += size;
  for (uint64_t seen = peak; seen < now && !peak.compare_exchange_weak(seen, now);) continue;
}

findings::Figures figures_of_copies() {
  uint64_t copied = 0;
  const uint64_t pinned = rows[static_cast<unsigned>(format::Kind::kPinned)].copied;
  for (const Row& row : rows) copied += row.copied;
  return {copied,          pinned,       small_copies,     peak_of_maps,
          regions_on_host, site_on_host, has_unseen_copies};
}

}  // namespace

void note_activity() {
  if (!is_active.load(std::memory_order_relaxed)) is_active = true;
}

void count_block(const Record& record) {
  note_activity();
  Row& row = row_of(record);
  switch (record.type) {
    case Type::kAllocate:
      ++row.allocations;
      grow(row.live, row.peak, record.size);
      if (is_of_a_map(record)) grow(live_in_maps, peak_of_maps, record.size);
      break;
    case Type::kFree:
      row.live -= record.size;
      if (is_of_a_map(record)) live_in_maps -= record.size;
      break;
    case Type::kRefusal:
      ++(format::Sequel{record.detail} == format::Sequel::kFallback ? row.fallbacks : row.failures);
      break;
    case Type::kCopy:
      if ((record.flags & format::kNotCopied) != 0) break;
      row.copied += record.size;
      if (record.kind == format::Kind::kPageable && !advice::would_gain(record))
        small_copies += record.size;
      break;
    case Type::kOnHost:
      if (regions_on_host++ == 0) site_on_host = record.value;
      break;
    case Type::kUnseen: has_unseen_copies = true; break;
    default: break;
  }
  arrays::count(record);
}

// The block's allocating site is not restored, so its copies go unnamed.
void undo_free(const Record& record) {
  row_of(record).live += record.size;
  if (is_of_a_map(record)) live_in_maps += record.size;
}

void count_call(const Record& record) {
  note_activity();
  Row& row = row_of(record);
  // The two halves of a resize are one call.
  if (record.type != Type::kAcquire || !(record.flags & format::kResized)) ++row.calls;
  row.nanoseconds += record.value;
  if (record.flags & format::kFailed) return;
  const bool is_drivers = format::Source{record.detail} == format::Source::kDriver;
  Counter& held = is_drivers ? row.from_driver : row.mapped;
  if (record.type == Type::kAcquire) held += record.size;
  if (record.type == Type::kRelease) held -= record.size;
}

size_t start_in_child() {
  size_t mapped = 0;
  for (Row& row : rows) {
    mapped += row.mapped.exchange(0);
    row.peak = row.live.load();
    row.allocations = row.fallbacks = row.failures = 0;
    row.from_driver = row.calls = row.nanoseconds = row.copied = 0;
  }
  small_copies = peak_of_maps = regions_on_host = site_on_host = 0;
  has_unseen_copies = is_active = false;
  arrays::start_in_child();
  return rows[static_cast<unsigned>(format::Kind::kPageable)].mapped = mapped;
}

void print() {
  if (!is_active) return;
  char who[48];
  if (const int rank = identity::rank(); rank != format::kNoRank)
    snprintf(who, sizeof who, "rank %d, pid %d", rank, getpid());
  else
    snprintf(who, sizeof who, "pid %d", getpid());
  char table[2048];
  size_t length = snprintf(table, sizeof table,
                           "ompmem: statistics of %s\n"
                           "ompmem: %-8s %10s %10s %10s %11s %9s %8s %12s %11s\n",
                           who, "memory", "live", "peak", "cached", "allocations", "fallbacks",
                           "failures", "driver calls", "time");
  constexpr const char* kNames[] = {"pageable", "pinned", "USM", "device"};
  for (size_t kind = 0; kind < std::size(rows); ++kind) {
    const Row& row = rows[kind];
    const uint64_t live = row.live;
    const uint64_t held = row.mapped + row.from_driver;
    const uint64_t microseconds = row.nanoseconds / 1000;
    length += snprintf(table + length, sizeof table - length,
                       "ompmem: %-8s %10s %10s %10s %11" PRIu64 " %9" PRIu64 " %8" PRIu64
                       " %12" PRIu64 " %4" PRIu64 ".%03" PRIu64 " ms\n",
                       kNames[kind], SizeText(live).c_str(), SizeText(row.peak).c_str(),
                       SizeText(held - std::min(held, live)).c_str(), row.allocations.load(),
                       row.fallbacks.load(), row.failures.load(), row.calls.load(),
                       microseconds / 1000, microseconds % 1000);
  }
  // One write, so that the lines of several ranks do not mix.
  ScopedBuffer<char> lines;
  if (!lines.append({table, length})) return print_lines({table, length});
  findings::describe(figures_of_copies(), lines);
  print_lines({lines.begin(), lines.size()});
}

}  // namespace ompmem::tracing::totals
