// Which NUMA nodes a kind of memory is to lie on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompmem::numa {

enum class Partition : uint8_t { kEnvironment, kNearest, kBlocked, kInterleaved };
enum class MemoryClass : uint8_t { kDefault, kHighBandwidth, kLargeCapacity, kLowLatency };

// An allocator has it as the program asked for it, and a heap as resolve() has made it.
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

// What the calling thread gets on this machine: Placement{} if that is nothing special. A small
// block is never divided. These three may open hwloc, so hold no lock.
Placement resolve(Placement asked, bool is_small);

// The nodes that the class has for this process, at least one. Ordinary memory stands in for a
// class that the machine lacks.
int storage_resource_count(MemoryClass memory_class);
size_t page_size_of(MemoryClass memory_class);

}  // namespace ompmem::numa
