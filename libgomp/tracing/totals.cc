#include "libgomp/tracing/totals.h"

#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <cstdio>

#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"
#include "libgomp/tracing/identity.h"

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
constinit Counter regions_on_host{0};
constinit std::atomic<bool> is_active{false};

Row& row_of(const Record& record) { return rows[static_cast<unsigned>(record.kind)]; }

}  // namespace

void note_activity() {
  if (!is_active.load(std::memory_order_relaxed)) is_active = true;
}

void count_block(const Record& record) {
  note_activity();
  Row& row = row_of(record);
  if (record.type == Type::kFree) row.live -= record.size;
  if (record.type == Type::kRefusal)
    ++(format::Sequel{record.detail} == format::Sequel::kFallback ? row.fallbacks : row.failures);
  if (record.type == Type::kCopy && !(record.flags & format::kNotCopied)) row.copied += record.size;
  if (record.type == Type::kOnHost) ++regions_on_host;
  if (record.type != Type::kAllocate) return;
  ++row.allocations;
  const uint64_t live = row.live += record.size;
  for (uint64_t peak = row.peak; peak < live && !row.peak.compare_exchange_weak(peak, live);)
    continue;
}

void undo_free(const Record& record) { row_of(record).live += record.size; }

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
  regions_on_host = 0;
  is_active = false;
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
  uint64_t copied = 0;
  for (const Row& row : rows) copied += row.copied;
  if (copied != 0)
    length += snprintf(
        table + length, sizeof table - length,
        "ompmem: libgomp copied %s, %d%% of it from or to pinned memory\n",
        SizeText(copied).c_str(),
        static_cast<int>(
            100.0 * static_cast<double>(rows[static_cast<unsigned>(format::Kind::kPinned)].copied) /
            static_cast<double>(copied)));
  if (regions_on_host != 0)
    length += snprintf(table + length, sizeof table - length,
                       "ompmem: %" PRIu64 " target region(s) ran on the host; see `ompmem info`\n",
                       regions_on_host.load());
  print_lines({table, length});
}

}  // namespace ompmem::tracing::totals
