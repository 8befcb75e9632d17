// The one description of a kind of memory. Equal kinds share a heap.
#pragma once

#include <ompmem.h>

#include <cstddef>
#include <cstdint>

namespace ompmem {

enum class Partition : uint8_t { kEnvironment, kNearest, kBlocked, kInterleaved };
enum class MemoryClass : uint8_t { kDefault, kHighBandwidth, kLargeCapacity, kLowLatency };

// Which NUMA nodes memory is to lie on. An allocator has it as the program asked for it, and a heap
// as numa::resolve() has made it.
struct Placement {
  static constexpr int16_t kAnyHome = INT16_MIN;

  Partition partition = Partition::kEnvironment;
  MemoryClass memory_class = MemoryClass::kDefault;
  int16_t home = kAnyHome;  // Once resolved, the requesting thread's node if that matters.
  size_t part_size = 0;  // Bytes for each node in turn, if interleaved. 0 leaves it to the kernel.
  bool operator==(const Placement&) const = default;

  // Of a resolved one. Parts count from the block's start, so each block needs its own chunk.
  bool follows_thread() const { return home != kAnyHome; }
  bool divides_blocks() const { return partition == Partition::kBlocked || part_size != 0; }
};

// OpenMP's five standard spaces all name the host's memory, and differ in their placement.
enum class Space : uint8_t { kHost, kUnified, kDevice };

// Where unified memory that can migrate should stay.
enum class Home : uint8_t { kAnywhere, kDevice, kHost };

struct MemoryKind {
  Space space = Space::kHost;
  bool pinned = false;  // Unified and pinned is the driver's pinned memory, which never migrates.
  int device = OMPMEM_HOST;  // For the other two spaces. It stays so for a GPU without a number.
  Placement placement{};
  Home home = Home::kAnywhere;
  bool operator==(const MemoryKind&) const = default;

  bool is_pageable() const { return space == Space::kHost && !pinned; }
  bool is_host_accessible() const { return space != Space::kDevice; }

  // From and to the coarser terms of ompmem.h and the trace.
  static constexpr MemoryKind of(ompmem_kind kind, int device = OMPMEM_HOST) {
    if (kind == OMPMEM_KIND_USM) return {Space::kUnified, false, device};
    if (kind == OMPMEM_KIND_DEVICE) return {Space::kDevice, false, device};
    return {.pinned = kind == OMPMEM_KIND_PINNED};
  }
  ompmem_kind public_kind() const {
    if (space == Space::kHost || pinned) return pinned ? OMPMEM_KIND_PINNED : OMPMEM_KIND_PAGEABLE;
    return space == Space::kUnified ? OMPMEM_KIND_USM : OMPMEM_KIND_DEVICE;
  }
  int public_device() const { return pinned ? OMPMEM_HOST : device; }
};

}  // namespace ompmem
