// The Linux backend: coarse memory by memory space and pinning. Pinned memory is the device
// driver's where a device is capable, and mmap plus mlock otherwise.
#pragma once

#include "libgomp/numa/placement.h"
#include "libgomp/pool/provider.h"
#include "libgomp/tracing/events.h"

namespace ompmem::linux {

// OpenMP's five standard spaces all name the host's memory, and differ in their placement.
enum class Space : uint8_t { kHost, kUnified };

// Where unified memory that can migrate should stay.
enum class Home : uint8_t { kAnywhere, kDevice, kHost };

struct Kind {
  Space space = Space::kHost;
  bool pinned = false;  // Unified and pinned is the driver's pinned memory, which never migrates.
  int device = 0;       // OpenMP's number, for the unified space.
  numa::Placement placement{};
  Home home = Home::kAnywhere;
  bool operator==(const Kind&) const = default;
  // A driver moves unified memory as it sees fit.
  bool is_placeable() const { return space == Space::kHost; }
  bool is_pageable() const { return space == Space::kHost && !pinned; }
};

inline tracing::Memory traced_as(Kind kind) {
  if (kind.pinned) return {tracing::Kind::kPinned};
  return kind.space == Space::kUnified ? tracing::Memory{tracing::Kind::kUsm, kind.device}
                                       : tracing::Memory{};
}

// Sizes are multiples of the system's page size.
pool::Outcome memspace_alloc(Kind kind, size_t size, size_t alignment, pool::Region& region);
pool::Outcome memspace_calloc(Kind kind, size_t size, size_t alignment, pool::Region& region);
pool::Outcome memspace_realloc(pool::Region& region, size_t size, size_t alignment);
bool memspace_free(Kind kind, const pool::Region& region);

// Whether that kind of memory comes from a driver.
bool is_from_driver(Kind kind);

// Why a unified kind cannot be had at all; else null.
const char* usm_obstacle(Kind kind);

// In a forked child: the region is no longer pinned, and if it was a driver's it may be gone.
void memspace_disown(pool::Region& region);

}  // namespace ompmem::linux
