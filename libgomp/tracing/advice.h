// The rules and the words about copies that OMPMEM_STATS and `ompmem report` share.
#pragma once

#include <cstdint>

#include "libgomp/tracing/format.h"

namespace ompmem::tracing::advice {

// Pinning gains nothing for a shorter copy, however often it is made.
inline constexpr uint64_t kLeastCopy = 64 << 10;

inline constexpr uint64_t kLeastHeavyBytes = 1 << 20;
inline constexpr unsigned kMostArraysNamed = 3;

// Whether so many copied bytes are worth a user's time, beside those of the heaviest array.
constexpr bool is_heavy(uint64_t bytes, uint64_t heaviest) {
  return bytes >= kLeastHeavyBytes && bytes >= heaviest / 20;
}

constexpr bool would_gain(const format::Record& copy) {
  return copy.kind == format::Kind::kPageable && (copy.flags & format::kNotCopied) == 0 &&
         copy.size >= kLeastCopy;
}

// Whether a kArray can be the one that was written for a kCopy.
constexpr bool announces(const format::Record& array, const format::Record& copy) {
  return format::Storage{array.detail} == format::Storage::kMalloc
             ? copy.address - array.address < array.size
             : copy.address == array.address;
}

// A format::Storage, or a block of ompmem's own.
enum class Holder : uint8_t { kUnknown, kMalloc, kStatic, kStack, kOwnBlock };

// These two take the values of later releases as unknown.
Holder holder_of(const format::Record& array);
format::Obstacle obstacle_of(const format::Record& copy);

const char* holder_name(Holder holder);
const char* construct_name(format::Construct construct);

// Without a full stop. A name that is too long for it is cut.
class Sentence {
 public:
  [[gnu::format(printf, 2, 3)]] explicit Sentence(const char* pattern, ...);
  const char* c_str() const { return text_; }

 private:
  char text_[1024];
};

struct Explanation {
  const char* brief_cause;  // For a table. Programs read these in the JSON, so they stay.
  const char* brief_remedy;
  const char* cause;   // Follows "because".
  const char* remedy;  // What needs no edit comes first.
};
Explanation explain(Holder holder, format::Obstacle obstacle);

// A name or a site is empty if there is none.
struct PageableArray {
  Holder holder;
  const char* name;  // The allocating line or the symbol.
  format::Obstacle obstacle;
  uint64_t bytes;
  format::Construct construct;  // The one that copied most of them,
  const char* site;             // and its line.
};
Sentence pageable_array(const PageableArray& array);

Sentence regions_on_host(uint64_t executions, const char* site);
inline constexpr char kOnHostRemedy[] =
    "`ompmem info` shows whether libgomp has a device; if so, compile with -foffload for it. "
    "OMP_TARGET_OFFLOAD=mandatory makes this an error";

inline constexpr char kUnseenFinding[] =
    "libgomp used a device, but its copies could not be traced";
inline constexpr char kUnseenRemedy[] =
    "Leave OMPMEM_OFFLOAD_HOOKS on, and load ompmem from the start with `ompmem run`. If both are "
    "so, ompmem does not know this version of libgomp's plugin";

// `copied` is not 0.
Sentence pinned_share(uint64_t pinned, uint64_t copied);
Sentence small_copies(uint64_t bytes);
Sentence peak_of_maps(uint64_t bytes);

}  // namespace ompmem::tracing::advice
