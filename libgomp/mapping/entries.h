#pragma once

#include "libgomp/device/usm_ranges.h"
#include "libgomp/mapping/map_kinds.h"
#include "libgomp/support/buffer.h"

namespace ompmem::mapping {

// A pointer, stored in USM, that a construct attaches to data outside USM.
struct Attachment {
  void** slot;
  char* pointer;  // The host's value.
  size_t bias;    // From there to the mapped data.
};

// A construct's entries with every one that lies in USM made harmless, so that libgomp neither
// copies USM nor writes to it. None is removed, since their positions are kernel arguments.
class Entries {
 public:
  enum class Construct { kMapping, kExitData, kUpdate };

  Entries(const device::usm_ranges::Device& device, Construct construct, size_t count,
          void** addresses, const size_t* sizes, const MapKind* kinds);

  size_t count;
  // The caller's own, since use_device_ptr returns its results there. With iterators it is a copy,
  // as libgomp would make one too.
  void** addresses;
  ScopedBuffer<size_t> sizes;
  ScopedBuffer<MapKind> kinds;
  ScopedBuffer<Attachment> attachments;
  ScopedBuffer<void**> detached_slots;
  bool must_be_mapped_first = false;  // libgomp would look a pointer up before it maps its data.
  bool can_be_deferred = true;        // A task copies the three arrays, but not what they point to.

  // libgomp then hands the entry's address to the kernel as it is, and does nothing else with it.
  void make_harmless(size_t i);

 private:
  bool take(MapKind kind, void* address, size_t size);
  bool take_elements(size_t i);

  const device::usm_ranges::Device& device_;
  Construct construct_;
  ScopedBuffer<void*> own_addresses_;
  ScopedBuffer<uintptr_t> tables_;  // Reserved at once, so that they do not move.
};

// For a failure to get the little memory that a construct needs, which libgomp treats as fatal too.
void require_memory(bool obtained);

}  // namespace ompmem::mapping
