// What is known about one process, or about all, once the traces have been read.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "libgomp/tracing/format.h"
#include "tools/report/timeline.h"

namespace ompmem::tools {

using tracing::format::kKindCount;
inline constexpr auto kPageable = static_cast<unsigned>(tracing::format::Kind::kPageable);
inline constexpr auto kPinned = static_cast<unsigned>(tracing::format::Kind::kPinned);
inline constexpr auto kDevice = static_cast<unsigned>(tracing::format::Kind::kDevice);

// A refused request can have any size, so sums stop at the top.
inline uint64_t capped_sum(uint64_t a, uint64_t b) { return a + std::min(b, UINT64_MAX - a); }

struct Tally {
  uint64_t count = 0;
  uint64_t bytes = 0;

  void operator+=(const Tally& other) {
    count += other.count;
    bytes = capped_sum(bytes, other.bytes);
  }
};

// What one call site did with one kind of memory.
struct Activity {
  Tally allocated;
  Tally left;            // Still live where the trace ends.
  Tally never_freed;     // The same, if the process is known to have exited.
  uint64_t at_peak = 0;  // Live when its process had the most of this kind.
  Tally fallbacks, failures;
  Tally to_device, from_device, spared;
  uint64_t executions = 0;  // Of the construct.
  uint64_t on_host = 0;     // Executions that were meant for a device.

  uint64_t copied() const { return capped_sum(to_device.bytes, from_device.bytes); }
  uint64_t refusals() const { return fallbacks.count + failures.count; }

  void operator+=(const Activity& other) {
    for (const auto tally :
         {&Activity::allocated, &Activity::left, &Activity::never_freed, &Activity::fallbacks,
          &Activity::failures, &Activity::to_device, &Activity::from_device, &Activity::spared})
      this->*tally += other.*tally;
    at_peak = capped_sum(at_peak, other.at_peak);
    executions += other.executions;
    on_host += other.on_host;
  }
};

// The calls that the library made to a driver or the kernel for one kind of memory.
struct Traffic {
  Tally acquired, released, pinned_in_place;
  uint64_t failed_calls = 0;
  uint64_t nanoseconds = 0;

  void operator+=(const Traffic& other) {
    acquired += other.acquired;
    released += other.released;
    pinned_in_place += other.pinned_in_place;
    failed_calls += other.failed_calls;
    nanoseconds = capped_sum(nanoseconds, other.nanoseconds);
  }
};

// A run can be too short for the trace's clock, so levels are also kept by event.
enum Axis : unsigned { kByTime, kByEvent, kAxisCount };
using Moment = std::array<uint64_t, kAxisCount>;

struct Level {
  uint64_t now = 0;
  uint64_t peak = 0;
  std::array<Timeline, kAxisCount> history;

  void set(const Moment& moment, uint64_t bytes) {
    now = bytes;
    peak = std::max(peak, bytes);
    for (const Axis axis : {kByTime, kByEvent}) history[axis].set(moment[axis], bytes);
  }
};

struct KindFigures {
  Level live, reserved;
  Traffic traffic;
  Activity activity;
};

struct Process {
  std::string trace, host, command, backend;
  int pid = 0;
  int rank = tracing::format::kNoRank;
  bool is_forked = false;
  bool is_complete = false;
  uint64_t lock_limit = 0;
  // The peak of locked bytes, had every request for pinned memory been met. 0 if mlock is unused.
  uint64_t lock_demand = 0;
  uint64_t skipped_records = 0;
  bool has_too_many_sites = false;
  Moment end{};
  std::array<KindFigures, kKindCount> kinds;
  Level live;  // Of all kinds together.
  // The part of the device memory that libgomp asked for.
  Tally maps;
  uint64_t peak_of_maps = 0;
  uint64_t small_copies = 0;  // The pageable bytes that pinning would not speed up.
  bool has_unseen_copies = false;

  std::string name() const {
    const std::string by_pid = "pid " + std::to_string(pid);
    if (rank < 0) return is_forked ? by_pid + " (forked)" : by_pid;
    return "rank " + std::to_string(rank) + (is_forked ? ", " + by_pid : "");
  }
};

// Class N has the sizes up to 1 << N that are in no class before it.
inline constexpr size_t kSizeClasses = 49;
using Histogram = std::array<std::array<Tally, kKindCount>, kSizeClasses>;

struct Module {
  std::string path;
  std::string build_id;

  // NOLINTNEXTLINE(modernize-use-nullptr): it sees the 0 that an ordering is compared with.
  auto operator<=>(const Module&) const = default;
};

}  // namespace ompmem::tools
