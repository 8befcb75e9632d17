#include "mpi/staged_buffer.h"

#include <pthread.h>

#include <climits>
#include <cstring>
#include <utility>

#include "mpi/agreement.h"

namespace ompmem::mpi {
namespace {

// A user's operation may count on its elements' alignment, so a stand-in keeps that.
constexpr size_t kAlignment = 16;

// Threads may receive into each other's gaps, such as two members of an array of structures.
constinit pthread_mutex_t gaps_mutex = PTHREAD_MUTEX_INITIALIZER;

}  // namespace

void StagedBuffer::reserve(size_t count, size_t slots, bool stores) {
  if (!buffer_.is_staged || count == 0) return;
  const Datatype& type = *buffer_.type;
  const size_t size = type.span(count).size;
  const bool may_pin = size <= piece_size();
  slot_size_ = size + kAlignment;
  slot_count_ = slots;
  for (Slot& slot : std::span(slots_, slots)) {
    if (!error_) error_.check(slot.block.allocate(slot_size_, may_pin));
    slot.memory = slot.block.data();
  }
  if (error_ || !stores || !(type.has_gaps(1) || type.has_gaps(count))) return;
  packed_count_ = std::clamp<size_t>(piece_size() / type.size, 1, count);
  if (error_.check(packed_.allocate(packed_count_ * type.size, false)) &&
      buffer_.kind == OMPMEM_KIND_DEVICE)
    error_.check(image_.allocate(slot_size_, may_pin));
}

bool StagedBuffer::make_do_with(char* spare, size_t size) {
  if (!lacks_slot()) return true;
  slots_[0].memory = spare;
  return slot_size_ <= size;
}

void StagedBuffer::start_load(size_t step, Slice frame, Slice slice) {
  if (!buffer_.is_staged || slice.count == 0) return;
  Slot& slot = idle_slot(step);
  const Span span = buffer_.type->span(slice.count);
  if (!has_failed_copy_)
    check_copy(ompmem_copy_start(displaced(stand_in(slot.memory, frame, slice), span.offset),
                                 displaced(original(slice), span.offset), span.size,
                                 &slot.transfer));
}

void* StagedBuffer::acquire(size_t step, Slice frame) {
  if (slot_size_ == 0) return original(frame);
  char* memory = idle_slot(step).memory;
  if (has_failed_copy_) memset(memory, 0, slot_size_);
  return stand_in(memory, frame, frame);
}

void StagedBuffer::start_store(size_t step, Slice frame, Slice slice) {
  if (!buffer_.is_staged || slice.count == 0 || error_) return;
  Slot& slot = idle_slot(step);
  const char* from = stand_in(slot.memory, frame, slice);
  if (buffer_.type->has_gaps(slice.count)) return store_around_gaps(from, slice);
  const Span span = buffer_.type->span(slice.count);
  error_.check(ompmem_copy_start(displaced(original(slice), span.offset),
                                 displaced(from, span.offset), span.size, &slot.transfer));
}

void StagedBuffer::finish() {
  for (Slot& slot : slots_) wait(slot);
}

StagedBuffer::Slot& StagedBuffer::idle_slot(size_t step) {
  Slot& slot = slots_[step % slot_count_];
  wait(slot);
  return slot;
}

void StagedBuffer::wait(Slot& slot) {
  if (slot.transfer) check_copy(ompmem_copy_wait(std::exchange(slot.transfer, nullptr)));
}

char* StagedBuffer::original(Slice slice) const {
  const ptrdiff_t extent = buffer_.type ? buffer_.type->extent : 0;
  return displaced(buffer_.address, static_cast<ptrdiff_t>(slice.first) * extent);
}

char* StagedBuffer::stand_in(char* memory, Slice frame, Slice slice) const {
  const char* lowest = displaced(original(frame), buffer_.type->span(frame.count).offset);
  const auto lowest_address = reinterpret_cast<uintptr_t>(lowest);
  const uintptr_t distance = reinterpret_cast<uintptr_t>(original(slice)) - lowest_address;
  return displaced(memory, static_cast<ptrdiff_t>(lowest_address % kAlignment + distance));
}

// A copy for each run of data would take microseconds each, so a device's span is fetched, merged
// and put back.
void StagedBuffer::store_around_gaps(const char* from, Slice slice) {
  if (buffer_.kind != OMPMEM_KIND_DEVICE) {
    copy_elements(original(slice), from, slice.count);
    return;
  }
  finish();  // Elements may interleave, and then the gaps hold an earlier step's results.
  const Span span = buffer_.type->span(slice.count);
  char* on_device = displaced(original(slice), span.offset);
  pthread_mutex_lock(&gaps_mutex);
  if (error_.check(ompmem_copy(image_.data(), on_device, span.size)) &&
      copy_elements(displaced(image_.data(), -span.offset), from, slice.count))
    error_.check(ompmem_copy(on_device, image_.data(), span.size));
  pthread_mutex_unlock(&gaps_mutex);
}

bool StagedBuffer::copy_elements(char* to, const char* from, size_t count) {
  const Datatype& type = *buffer_.type;
  for (size_t done = 0; done < count; done += packed_count_) {
    const int batch = static_cast<int>(std::min(packed_count_, count - done));
    const int size = static_cast<int>(batch * type.size);
    const ptrdiff_t offset = static_cast<ptrdiff_t>(done) * type.extent;
    int written = 0, read = 0;
    if (type.size > INT_MAX ||
        MPI_Pack(displaced(from, offset), batch, type.handle, packed_.data(), size, &written,
                 MPI_COMM_SELF) != MPI_SUCCESS ||
        MPI_Unpack(packed_.data(), written, &read, displaced(to, offset), batch, type.handle,
                   MPI_COMM_SELF) != MPI_SUCCESS)
      return error_.check(ompmem_set_error(
          OMPMEM_ERROR_UNSUPPORTED, 0,
          "MPI cannot pack the datatype of a receive buffer; keep each element below 2 GiB"));
  }
  return true;
}

}  // namespace ompmem::mpi
