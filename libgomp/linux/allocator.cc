#include "libgomp/linux/allocator.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "libgomp/linux/limits.h"
#include "libgomp/linux/mapping.h"
#include "libgomp/support/message.h"
#include "libgomp/support/process.h"
#include "libgomp/target.h"

namespace ompmem::backend {
namespace {

using pool::Outcome;
using pool::Region;

// Region::source.
enum Source : uint8_t { kMapped, kLocked, kDriver, kParentsDriver };

constinit std::atomic<size_t> pinned_total{0};

// No driver promises an alignment. Padding every request could cost a whole huge page each, so it
// starts only once this driver has been seen to need it.
constinit std::atomic<bool> driver_needs_padding{false};

const char* source_name(uint8_t source) {
  return source == kMapped ? "mmap" : source == kLocked ? "mmap+mlock" : "driver";
}

Outcome alloc_mapped(size_t size, size_t alignment, Source source, Region& region) {
  if (source == kLocked && lock_is_hopeless(pinned_total + size)) {
    errno = ENOMEM;
    return Outcome::kNoMemory;
  }
  char* base = map(size, alignment);
  if (!base) return Outcome::kNoMemory;
  if (source == kLocked && !lock_pages(base, size)) {
    const KeepErrno keep;
    unmap(base, size);
    note_lock_refusal(pinned_total + size);
    return Outcome::kNoMemory;
  }
  region = {.base = base, .size = size, .zeroed = true, .flexible = true, .source = source};
  return Outcome::kDone;
}

// False if no device is capable.
bool alloc_from_driver(size_t size, size_t alignment, Region& region, Outcome& outcome) {
  for (bool padded = alignment > pool::kPageSize || driver_needs_padding;; padded = true) {
    void* memory = nullptr;
    bool driver_error = false;
    if (!gomp_page_locked_host_alloc(&memory, size + (padded ? alignment : 0), &driver_error))
      return false;
    if (!memory) {
      outcome = driver_error ? Outcome::kError : Outcome::kNoMemory;
      return true;
    }
    if (padded || is_aligned(memory, alignment)) {
      char* base = static_cast<char*>(memory) + padding(memory, alignment);
      region = {.base = base, .size = size, .source = kDriver, .origin = memory};
      outcome = Outcome::kDone;
      return true;
    }
    driver_needs_padding = true;
    gomp_page_locked_host_free(memory);
  }
}

}  // namespace

Outcome memspace_alloc(Kind kind, size_t size, size_t alignment, Region& region) {
  Source source = kDriver;
  Outcome outcome = Outcome::kError;
  if (!kind.pinned || !alloc_from_driver(size, alignment, region, outcome)) {
    source = kind.pinned ? kLocked : kMapped;
    outcome = alloc_mapped(size, alignment, source, region);
  }
  if (outcome == Outcome::kDone) {
    if (kind.pinned) pinned_total += size;
    trace("alloc %zu bytes (%s): %p", size, source_name(source), region.base);
  } else if (source == kDriver) {
    trace("alloc %zu bytes (driver): %s", size,
          outcome == Outcome::kError ? "error" : "out of memory");
  } else {
    trace("alloc %zu bytes (%s): %m", size, source_name(source));
  }
  return outcome;
}

Outcome memspace_calloc(Kind kind, size_t size, size_t alignment, Region& region) {
  const Outcome outcome = memspace_alloc(kind, size, alignment, region);
  if (outcome == Outcome::kDone && !region.zeroed) {
    trace("clear %zu bytes at %p", size, region.base);
    memset(region.base, 0, size);
    region.zeroed = true;
  }
  return outcome;
}

Outcome memspace_realloc(Region& region, size_t size, size_t alignment) {
  // A driver knows its memory by address. A smaller mapping is cheap to copy, and has no huge
  // pages.
  const bool locked = region.source == kLocked;
  if ((!locked && region.source != kMapped) || region.size < kBigMapping) return Outcome::kError;
  char* base = remap(region.base, region.size, size, alignment);
  if (!base) {
    trace("realloc %p from %zu to %zu bytes (mremap): %m", region.base, region.size, size);
    return errno == EAGAIN || errno == ENOMEM ? Outcome::kNoMemory : Outcome::kError;
  }
  trace("realloc %p from %zu to %zu bytes (mremap): %p", region.base, region.size, size, base);
  if (locked) pinned_total += size - region.size;
  region.base = base;
  region.size = size;
  return Outcome::kDone;
}

bool memspace_free(const Region& region) {
  if (region.source == kParentsDriver) return true;
  const KeepErrno keep;
  const bool freed = region.source == kDriver ? gomp_page_locked_host_free(region.origin)
                                              : unmap(region.base, region.size);
  trace("free %zu bytes at %p (%s)%s", region.size, region.base, source_name(region.source),
        freed ? "" : ": refused, to be tried again");
  if (freed && region.source != kMapped) pinned_total -= region.size;
  return freed;
}

void memspace_disown(Region& region) {
  if (region.source == kLocked) region.source = kMapped;
  if (region.source != kDriver) return;
  region.source = kParentsDriver;
  // The child may still free these blocks, so their addresses must not come to mean others.
  const size_t page = system_page_size();
  const size_t lead = address_of(region.base) % page;
  fence_off(region.base - lead, align_up(lead + region.size, page));
}

void reset_in_child() { pinned_total = 0; }

size_t pinned_bytes() { return pinned_total; }

}  // namespace ompmem::backend
