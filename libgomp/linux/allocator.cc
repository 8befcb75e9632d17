#include "libgomp/linux/allocator.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "libgomp/device/usm.h"
#include "libgomp/device/usm_ranges.h"
#include "libgomp/linux/budget.h"
#include "libgomp/linux/driver_allocation.h"
#include "libgomp/linux/prefault.h"
#include "libgomp/numa/binding.h"
#include "libgomp/os/lock_all.h"
#include "libgomp/os/lock_limit.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/message.h"
#include "libgomp/support/process.h"
#include "libgomp/support/sanitizers.h"
#include "libgomp/target.h"
#include "libgomp/tracing/events.h"

namespace ompmem::linux {
namespace {

using pool::Region;

// Region::source. A driver cannot be told how to place its own memory, so it registers a mapping.
enum Source : uint8_t { kMapped, kLocked, kRegistered, kDriver, kManaged, kParentsDriver };

bool is_pinned_mapping(uint8_t source) { return source == kLocked || source == kRegistered; }

// A pointer just past the last block of a chunk must count as USM too, or a kernel gets NULL for
// it.
constexpr size_t kUsmTail = 16;

// No driver promises an alignment. Padding every request could cost a whole huge page each, so it
// starts only once this driver has been seen to need it.
constinit std::atomic<bool> driver_needs_padding{false};

constinit std::atomic<size_t> freed_to_malloc{0};

const char* source_name(uint8_t source) {
  constexpr const char* kNames[] = {"mmap", "mmap+mlock", "mmap+register", "driver",
                                    "driver, unified"};
  return kNames[source];
}

MemoryKind kind_of_mapping(uint8_t source) { return {.pinned = is_pinned_mapping(source)}; }

os::Use use_of(uint8_t source) { return source == kMapped ? os::Use::kSparse : os::Use::kDense; }

tracing::Source traced_source(uint8_t source) {
  if (source == kRegistered) return tracing::Source::kDriver;
  return source == kLocked ? tracing::Source::kMlock : tracing::Source::kMmap;
}

bool free_mapped(const Region& region) {
  tracing::Call call(tracing::Type::kRelease);
  bool freed = false;
  if (region.source != kRegistered) {
    freed = os::unmap(region.base, region.size);
  } else if (!plugins::drivers_are_closing() && unregister_page_locked(region.base)) {
    os::unmap(region.base, region.size);  // No longer pinned, so it cannot be offered again.
    freed = true;
  }
  if (freed) numa::forget_parts(address_of(region.origin));
  call.end(freed, kind_of_mapping(region.source), traced_source(region.source), region.base,
           region.size);
  return freed;
}

Failure pin_mapping(Source source, char* base, size_t size) {
  if (source == kMapped || (source == kLocked && os::is_locked_by_mode(base))) return {};
  // No time goes into pages that the lock limit would refuse.
  if (const Prefault prefault(size);
      prefault && (source == kRegistered || os::lock_pages_on_fault(base, size)))
    prefault.run(base, size);
  if (source == kRegistered) return register_page_locked(base, size);
  if (os::lock_pages(base, size)) return {};
  const int error = errno;
  return Failure::shortage(os::why_lock_failed(pinned_bytes(), error), error);
}

// A mapping's Region::origin is the number of parts that it is bound in.
Failure alloc_mapped(Placement placement, size_t size, size_t alignment, Source source,
                     Region& region) {
  if (source == kLocked && os::lock_is_hopeless(pinned_bytes()))
    return Failure::shortage(Cause::kLockLimit, ENOMEM);
  tracing::Call call(tracing::Type::kAcquire);
  // Parts count from the start, and one that begins within a huge page would break it up.
  const bool staggers = source != kMapped && !placement.divides_blocks();
  char* base = os::map(size, alignment, staggers ? os::Use::kStaggered : use_of(source));
  const size_t parts = base ? numa::bind_pages(placement, base, size) : 0;
  const Failure failure =
      base ? pin_mapping(source, base, size) : Failure::shortage(Cause::kSource, errno);
  if (base && failure) {
    os::unmap(std::exchange(base, nullptr), size);
    numa::forget_parts(parts);
  }
  call.end(base != nullptr, kind_of_mapping(source), traced_source(source), base, size);
  if (!base) return failure;
  // LeakSanitizer takes a root back only as it was given.
  const bool flexible = !sanitizers::has_leak_sanitizer() && source != kRegistered && parts == 0;
  region = {.base = base,
            .size = size,
            .zeroed = true,
            .flexible = flexible,
            .source = source,
            .origin = reinterpret_cast<void*>(parts)};
  return {};
}

// mremap would fault the growth of a locked mapping in by itself.
char* remap(const Region& region, size_t size, size_t alignment, size_t locked_growth) {
  const Prefault prefault(locked_growth);
  // Under mlockall the pages may be meant to come only when they are touched.
  const bool defers =
      prefault && !os::all_memory_is_locked() && os::lock_pages_on_fault(region.base, region.size);
  char* base = os::remap(region.base, region.size, size, alignment, use_of(region.source));
  if (!defers) return base;
  const KeepErrno keep;
  if (base) prefault.run(base + region.size, locked_growth);
  os::lock_pages(base ? base : region.base, base ? size : region.size);
  return base;
}

// A forked child has no driver, and ordinary memory stands in for the unified.
bool is_shared(MemoryKind kind) {
  return kind.space == Space::kUnified && !plugins::were_dropped();
}

Source source_of(MemoryKind kind) {
  if (is_shared(kind)) return kind.pinned ? kDriver : kManaged;
  if (!kind.pinned) return kMapped;
  const PageLocker locker = page_locker();
  if (locker.uses_mlock()) return kLocked;
  return kind.placement != Placement{} && locker.can_register() ? kRegistered : kDriver;
}

DriverAllocation* allocation_of(const Region& region) {
  return static_cast<DriverAllocation*>(region.origin);
}

Failure alloc_from_driver(MemoryKind kind, size_t size, size_t alignment, Region& region) {
  if (is_shared(kind) && usm_obstacle(kind)) return kRefused;
  const bool padded = alignment > pool::kPageSize || driver_needs_padding;
  const size_t whole = size + (is_shared(kind) ? kUsmTail : 0);
  DriverAllocation* allocation = nullptr;
  Failure failure = driver_alloc(kind, whole + (padded ? alignment : 0), allocation);
  if (!failure && !padded && !is_aligned(allocation->memory, alignment)) {
    driver_needs_padding = true;
    driver_abandon(allocation);
    failure = driver_alloc(kind, whole + alignment, allocation);
  }
  if (failure) return failure;
  char* base = static_cast<char*>(allocation->memory) + padding(allocation->memory, alignment);
  if (is_shared(kind) &&
      !device::usm_ranges::add(base, whole, *device::usm_source(kind.device).plugin)) {
    driver_abandon(allocation);
    return kNoRecords;
  }
  region = {.base = base, .size = size, .source = source_of(kind), .origin = allocation};
  return {};
}

bool free_to_driver(MemoryKind kind, const Region& region) {
  if (plugins::drivers_are_closing() ||
      (is_shared(kind) && !device::usm_ranges::remove(region.base)))
    return false;
  if (driver_free(allocation_of(region))) return true;
  if (!is_shared(kind) || device::usm_ranges::add(region.base, region.size + kUsmTail,
                                                  *device::usm_source(kind.device).plugin))
    return false;
  // Memory that could not be entered again must not be used again.
  driver_abandon(allocation_of(region));
  return true;
}

}  // namespace

const char* usm_obstacle(MemoryKind kind) {
  const device::UsmSource source = device::usm_source(kind.device);
  if (source.obstacle || !kind.pinned || page_locker().plugin == source.plugin)
    return source.obstacle;
  return "its driver is not the one that pins memory; drop the pinned trait or set OMPMEM_PLUGIN";
}

void note_free_to_malloc(size_t size) {
  freed_to_malloc.fetch_add(size, std::memory_order_relaxed);
}

bool is_from_driver(MemoryKind kind) { return source_of(kind) >= kRegistered; }

Failure memspace_alloc(MemoryKind kind, size_t size, size_t alignment, Region& region) {
  const Source source = source_of(kind);
  if (source == kMapped && freed_to_malloc >= 4 * kMiB && freed_to_malloc.exchange(0) != 0)
    malloc_trim(0);
  if (const Failure failure = is_pinned_mapping(source) ? reserve_pinned(size) : Failure{}) {
    trace("alloc %zu bytes (%s): beyond the budget", size, source_name(source));
    return failure;
  }
  const Failure failure = source >= kDriver
                              ? alloc_from_driver(kind, size, alignment, region)
                              : alloc_mapped(kind.placement, size, alignment, source, region);
  if (failure && is_pinned_mapping(source)) unreserve_pinned(size);
  if (!failure) {
    sanitizers::add_root(region.base, size);
    trace("alloc %zu bytes (%s): %p", size, source_name(source), region.base);
  } else if (source >= kRegistered) {
    trace("alloc %zu bytes (%s): %s", size, source_name(source),
          !failure.is_shortage()            ? "error"
          : failure.cause == Cause::kSource ? "out of memory"
                                            : "beyond the budget");
  } else {
    errno = failure.error_number;
    trace("alloc %zu bytes (%s): %m", size, source_name(source));
  }
  return failure;
}

Failure memspace_calloc(MemoryKind kind, size_t size, size_t alignment, Region& region) {
  const Failure failure = memspace_alloc(kind, size, alignment, region);
  if (!failure && !region.zeroed) {
    trace("clear %zu bytes at %p", size, region.base);
    memset(region.base, 0, size);
    region.zeroed = true;
  }
  return failure;
}

Failure memspace_realloc(Region& region, size_t size, size_t alignment) {
  // A driver knows its memory by address. A smaller mapping is cheap to copy, and has no huge
  // pages.
  const bool locked = region.source == kLocked;
  if ((!locked && region.source != kMapped) || region.size < os::kBigMapping) return kRefused;
  const size_t growth = locked && size > region.size ? size - region.size : 0;
  if (const Failure failure = growth != 0 ? reserve_pinned(growth) : Failure{}) return failure;
  tracing::Call call(tracing::Type::kRelease);
  char* base = remap(region, size, alignment, growth);
  call.end_resize({kind_of_mapping(region.source), region.base, region.size},
                  traced_source(region.source), base, size);
  if (!base) {
    unreserve_pinned(growth);
    trace("realloc %p from %zu to %zu bytes (mremap): %m", region.base, region.size, size);
    if (errno != EAGAIN && errno != ENOMEM) return kRefused;
    return Failure::shortage(errno == EAGAIN ? Cause::kLockLimit : Cause::kSource, errno);
  }
  trace("realloc %p from %zu to %zu bytes (mremap): %p", region.base, region.size, size, base);
  if (locked && size < region.size) unreserve_pinned(region.size - size);
  region.base = base;
  region.size = size;
  return {};
}

bool memspace_free(MemoryKind kind, const Region& region) {
  if (region.source == kParentsDriver) {
    driver_forget(allocation_of(region));
    return true;
  }
  const KeepErrno keep;
  sanitizers::remove_root(region.base, region.size);
  const bool freed = region.source >= kDriver ? free_to_driver(kind, region) : free_mapped(region);
  trace("free %zu bytes at %p (%s)%s", region.size, region.base, source_name(region.source),
        freed ? "" : ": refused, to be tried again");
  if (freed && is_pinned_mapping(region.source)) unreserve_pinned(region.size);
  if (!freed) sanitizers::add_root(region.base, region.size);
  return freed;
}

void memspace_disown(Region& region) {
  if (region.source == kLocked) region.source = kMapped;
  if (region.source == kMapped || region.source == kParentsDriver) return;
  region.source = region.source == kRegistered ? kMapped : kParentsDriver;
  os::fence_off(region.base, region.size);
}

}  // namespace ompmem::linux
