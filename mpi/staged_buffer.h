// One buffer of a collective, and the way of its pieces through host memory.
#pragma once

#include <algorithm>

#include "mpi/datatype.h"
#include "mpi/errors.h"
#include "mpi/staging.h"

namespace ompmem::mpi {

// Consecutive elements of a buffer.
struct Slice {
  size_t end() const { return first + count; }

  size_t first = 0;
  size_t count = 0;
};

inline Slice intersection(Slice a, Slice b) {
  const size_t first = std::max(a.first, b.first), end = std::min(a.end(), b.end());
  return first < end ? Slice{first, end - first} : Slice{};
}

struct Buffer {
  // A buffer that is not significant on this rank has a count of 0, and is passed on unseen.
  Buffer(const void* elements, const Datatype& element_type, size_t count) : address(elements) {
    if (address == MPI_IN_PLACE || count == 0 || element_type.size == 0) return;
    type = &element_type;
    const Place place = place_of(displaced(address, type->element.offset));
    kind = place.kind;
    is_staged = needs_staging(kind);
    if (is_staged) prefer_pinning_through(place.device);
  }

  const void* address;
  const Datatype* type = nullptr;  // Null where there is no data.
  ompmem_kind kind = OMPMEM_KIND_PAGEABLE;
  bool is_staged = false;
};

// Successive steps take the slots in turn, so one step's copy runs while MPI has another's slot.
// A step's `frame` is the slice that its slot stands for. Where the buffer is not staged, MPI gets
// the buffer itself. Once `error` is set nothing is stored, and once a copy has failed MPI gets
// zeros.
class StagedBuffer {
 public:
  static constexpr size_t kMostSlots = 3;

  StagedBuffer(const Buffer& buffer, DeferredError& error) : buffer_(buffer), error_(error) {}
  ~StagedBuffer() { finish(); }

  // For frames of up to `count` elements.
  void reserve(size_t count, size_t slots, bool stores);
  bool lacks_slot() const { return slot_size_ != 0 && !slots_[0].memory; }
  // Fills that lack with `spare`, if the frames fit.
  bool make_do_with(char* spare, size_t size);

  void start_load(size_t step, Slice frame, Slice slice);
  // The frame's address for MPI, once the slot's copy has finished.
  void* acquire(size_t step, Slice frame);
  void start_store(size_t step, Slice frame, Slice slice);
  void finish();
  bool has_failed_copy() const { return has_failed_copy_; }

 private:
  struct Slot {
    StagingBuffer block;
    char* memory = nullptr;
    ompmem_transfer transfer = nullptr;
  };

  Slot& idle_slot(size_t step);
  void wait(Slot& slot);
  void check_copy(ompmem_status status) { has_failed_copy_ |= !error_.check(status); }
  char* original(Slice slice) const;
  char* stand_in(char* memory, Slice frame, Slice slice) const;
  void store_around_gaps(const char* from, Slice slice);
  bool copy_elements(char* to, const char* from, size_t count);

  const Buffer& buffer_;
  DeferredError& error_;
  Slot slots_[kMostSlots];
  size_t slot_count_ = 1;
  size_t slot_size_ = 0;
  bool has_failed_copy_ = false;
  // For elements with gaps.
  StagingBuffer image_, packed_;
  size_t packed_count_ = 0;
};

}  // namespace ompmem::mpi
