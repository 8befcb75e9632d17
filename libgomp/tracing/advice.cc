#include "libgomp/tracing/advice.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>

#include "libgomp/support/size_text.h"

namespace ompmem::tracing::advice {
namespace {

using format::Obstacle;

Explanation explain_obstacle(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kNoMode:
      return {"no pinned mode", "--offload-memory=pinned",
              "the program did not run in the pinned mode",
              "Run it with `ompmem run --offload-memory=pinned`, which needs no edit or rebuild"};
    case Obstacle::kSmall:
      return {"below the threshold", "unset OMPMEM_PIN_THRESHOLD",
              "each copy was below OMPMEM_PIN_THRESHOLD",
              "Lower OMPMEM_PIN_THRESHOLD, or unset it"};
    case Obstacle::kUntracked:
      return {"untracked", "a target data region",
              "the pinned mode pins such memory only inside a `target data` region that maps it",
              "Put a `target data` region around its use, or pin it with ompmem_pin"};
    case Obstacle::kSparse:
      return {"sparse", "ompmem_pin on the part in use", "most of it was never touched",
              "Pin the part in use with ompmem_pin"};
    case Obstacle::kShortLived:
      return {"short-lived", "keep it between uses",
              "blocks were freed before pinning them had paid",
              "Keep the block between uses, instead of allocating it anew"};
    case Obstacle::kRefused:
      return {"refused", "raise OMPMEM_PINNED_LIMIT", "a limit or the driver refused to pin it",
              "Raise OMPMEM_PINNED_LIMIT if it is set; otherwise the driver's limit is reached, so "
              "pin less or free some of the host's memory"};
    case Obstacle::kDevice:
      return {"device", "see ompmem info",
              "ompmem cannot pin in place for that device, as with an AMD GPU or a context of the "
              "program's own",
              "See `ompmem info`, or get the array from omp_alloc with ompx_pinned_mem_alloc"};
    case Obstacle::kUnknown: break;
  }
  return {"unknown", "--offload-memory=pinned", nullptr,
          "Run it with `ompmem run --offload-memory=pinned`, which needs no edit or rebuild, or "
          "pin the array with ompmem_pin"};
}

const char* subject_of(Holder holder) {
  switch (holder) {
    case Holder::kMalloc:
    case Holder::kOwnBlock: return "The array allocated at ";
    case Holder::kStatic: return "The static array ";
    case Holder::kStack: return "An array on the stack";
    case Holder::kUnknown: break;
  }
  return "An array";
}

}  // namespace

Holder holder_of(const format::Record& array) {
  switch (format::Storage{array.detail}) {
    case format::Storage::kMalloc: return Holder::kMalloc;
    case format::Storage::kStatic: return Holder::kStatic;
    case format::Storage::kStack: return Holder::kStack;
    default: return Holder::kUnknown;
  }
}

Obstacle obstacle_of(const format::Record& copy) {
  return Obstacle{copy.length} <= Obstacle::kDevice ? Obstacle{copy.length} : Obstacle::kUnknown;
}

const char* holder_name(Holder holder) {
  static constexpr const char* kNames[] = {"unknown", "malloc", "static", "stack", "ompmem"};
  return kNames[static_cast<unsigned>(holder)];
}

const char* construct_name(format::Construct construct) {
  static constexpr const char* kNames[] = {
      "target",        "target data",       "target enter data",           "target exit data",
      "target update", "omp_target_memcpy", "OpenACC or asynchronous call"};
  return construct <= format::Construct::kOther ? kNames[static_cast<unsigned>(construct)]
                                                : "construct";
}

Sentence::Sentence(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(text_, sizeof text_, pattern, arguments);
  va_end(arguments);
}

// The pinned mode by itself pins only malloc's blocks and static data.
Explanation explain(Holder holder, Obstacle obstacle) {
  Explanation result = explain_obstacle(obstacle);
  const bool lacks_mode = obstacle == Obstacle::kNoMode;
  if (holder == Holder::kOwnBlock && lacks_mode) {
    result.remedy =
        "Run it with `ompmem run --offload-memory=pinned`, which needs no edit or rebuild. If the "
        "array is a pool's, take it from a pinned pool instead";
    return result;
  }
  if (holder == Holder::kOwnBlock &&
      (obstacle == Obstacle::kUntracked || obstacle == Obstacle::kUnknown))
    return {"pageable allocator", "ompx_pinned_mem_alloc", "its allocator gave pageable memory",
            "If that line leaves the allocator to the default, run with `ompmem run --allocator "
            "ompx_pinned_mem_alloc`, which needs no edit; otherwise name that allocator there"};
  if (lacks_mode && (holder == Holder::kStack || holder == Holder::kUnknown)) {
    result.brief_remedy = "--offload-memory=pinned, in a target data region";
    result.remedy =
        "Run it with `ompmem run --offload-memory=pinned`, which needs no rebuild. Unless the "
        "array is static or from malloc, a `target data` region must map it around its use";
  }
  return result;
}

Sentence pageable_array(const PageableArray& array) {
  const char* cause = explain(array.holder, array.obstacle).cause;
  const bool is_nameless = *array.name == '\0' && array.holder != Holder::kStack;
  const bool has_site = *array.site != '\0';
  return Sentence("%s%.300s was pageable for %s of copies (%s%s%.300s)%s%s",
                  subject_of(is_nameless ? Holder::kUnknown : array.holder), array.name,
                  SizeText(array.bytes).c_str(), construct_name(array.construct),
                  has_site ? " at " : "", array.site, cause ? ", because " : "",
                  cause ? cause : "");
}

Sentence regions_on_host(uint64_t executions, const char* site) {
  const char* before_site = *site == '\0' ? "" : executions == 1 ? ", at " : ", as at ";
  if (executions == 1)
    return Sentence("A target region ran on the host instead of a device%s%s", before_site, site);
  return Sentence("%" PRIu64 " target regions ran on the host instead of a device%s%s", executions,
                  before_site, site);
}

Sentence pinned_share(uint64_t pinned, uint64_t copied) {
  return Sentence("libgomp copied %s, %d%% of it from or to pinned memory",
                  SizeText(copied).c_str(),
                  static_cast<int>(static_cast<unsigned __int128>(pinned) * 100 / copied));
}

Sentence small_copies(uint64_t bytes) {
  return Sentence("%s went in pageable copies below %s, which are too small to gain from pinning",
                  SizeText(bytes).c_str(), SizeText(kLeastCopy).c_str());
}

Sentence peak_of_maps(uint64_t bytes) {
  return Sentence("The device memory that maps hold peaked at %s", SizeText(bytes).c_str());
}

}  // namespace ompmem::tracing::advice
