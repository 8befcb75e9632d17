#include "libgomp/offload/memory.h"

#include "libgomp/offload/contexts.h"
#include "libgomp/support/message.h"
#include "libgomp/support/metadata.h"

namespace ompmem::offload {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local bool in_callback = false;

// The free of a region's arguments follows its run at once, and need not ask about a reset.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool has_just_run = false;

// The NVIDIA plugin puts off the frees that it makes in a callback until its next allocation, which
// a pool may never let it see. GCC 12's has a small one of its own for each kernel in a queue.
constexpr unsigned kMostPutOff = 256;
constinit std::atomic<uint64_t> has_put_off{0};  // A bit for each device.
constinit std::atomic<unsigned> callbacks{0};

[[gnu::always_inline]] inline OpenDevice open_device(const TheirPlugin& theirs, int ordinal) {
  const bool is_shared =
      ordinal < 64 && (theirs.shared >> ordinal & 1) != 0 && !plugins::were_dropped();
  return {theirs.first_number + ordinal, {is_shared ? theirs.sharer : nullptr, ordinal}, theirs};
}

bool is_due(const OpenDevice& device) {
  return device.ours.plugin && (has_put_off >> device.ours.ordinal & 1) != 0;
}

// `hook(to, from, size)` makes one piece.
template <class Hook>
bool copy(TheirPlugin& theirs, int ordinal, void* to, const void* from, size_t size,
          bool is_to_host, Hook hook) {
  const Participant* other = participant;
  if (!other || size == 0) return hook(to, from, size);
  auto* const target = static_cast<char*>(to);
  auto* const source = static_cast<char*>(const_cast<void*>(from));
  bool is_done = true;
  other->copy(
      {open_device(theirs, ordinal), is_to_host ? target : source, size, size, is_to_host, true},
      [&](size_t offset, size_t piece) {
        is_done = is_done && hook(target + offset, source + offset, piece);
      });
  return is_done;
}

// One side of a rectangular copy.
struct Rectangle {
  int ordinal;
  const void* base;
  size_t x, y, z;
  size_t pitch, rows;

  size_t offset(size_t column, size_t row, size_t plane) const {
    return ((z + plane) * rows + y + row) * pitch + x + column;
  }
};

template <class Hook>
int copy_rectangle(TheirPlugin& theirs, const Rectangle& to, const Rectangle& from, size_t width,
                   size_t rows, size_t planes, Hook hook) {
  const Participant* other = participant;
  const size_t size = width * rows * planes;
  if (!other || size == 0 || (to.ordinal < 0) == (from.ordinal < 0)) return hook();
  const bool is_to_host = to.ordinal < 0;
  const Rectangle& host = is_to_host ? to : from;
  const size_t first = host.offset(0, 0, 0);
  int result = -1;
  other->copy({open_device(theirs, is_to_host ? from.ordinal : to.ordinal),
               static_cast<char*>(const_cast<void*>(host.base)) + first, size,
               host.offset(width, rows - 1, planes - 1) - first, is_to_host, false},
              [&](size_t, size_t) { result = hook(); });
  return result;
}

}  // namespace

void* OpenDevice::allocate(size_t size) const {
  if (is_due(*this)) has_put_off &= ~(uint64_t{1} << ours.ordinal);
  return theirs.alloc(ours.ordinal, size);
}

bool OpenDevice::free(void* memory) const {
  if (in_callback && ours.plugin) has_put_off |= uint64_t{1} << ours.ordinal;
  return (!has_just_run && has_lost_everything(theirs, ours.ordinal)) ||
         theirs.free(ours.ordinal, memory);
}

bool is_in_callback() { return in_callback; }

void note_closing(const TheirPlugin& theirs, int ordinal) {
  if (const Participant* other = participant) other->close(open_device(theirs, ordinal));
}

void* alloc(TheirPlugin& theirs, int ordinal, size_t size) {
  const Participant* other = participant;
  const OpenDevice device = open_device(theirs, ordinal);
  if (!other) return device.allocate(size);
  if (is_due(device))
    if (void* byte = device.allocate(1)) device.free(byte);
  return other->allocate(device, size);
}

bool free(TheirPlugin& theirs, int ordinal, void* memory) {
  const Participant* other = participant;
  const OpenDevice device = open_device(theirs, ordinal);
  const bool is_freed = other ? other->free(device, memory) : device.free(memory);
  has_just_run = false;
  return is_freed;
}

bool host2dev(TheirPlugin& theirs, int ordinal, void* to, const void* from, size_t size) {
  return copy(theirs, ordinal, to, from, size, false,
              [&](auto... piece) { return theirs.host2dev(ordinal, piece...); });
}

bool dev2host(TheirPlugin& theirs, int ordinal, void* to, const void* from, size_t size) {
  return copy(theirs, ordinal, to, from, size, true,
              [&](auto... piece) { return theirs.dev2host(ordinal, piece...); });
}

bool openacc_async_host2dev(TheirPlugin& theirs, int ordinal, void* to, const void* from,
                            size_t size, void* queue) {
  return copy(theirs, ordinal, to, from, size, false, [&](auto... piece) {
    return theirs.openacc_async_host2dev(ordinal, piece..., queue);
  });
}

bool openacc_async_dev2host(TheirPlugin& theirs, int ordinal, void* to, const void* from,
                            size_t size, void* queue) {
  return copy(theirs, ordinal, to, from, size, true, [&](auto... piece) {
    return theirs.openacc_async_dev2host(ordinal, piece..., queue);
  });
}

int memcpy2d(TheirPlugin& theirs, int to_ordinal, int from_ordinal, size_t width, size_t rows,
             void* to, size_t to_x, size_t to_y, size_t to_pitch, const void* from, size_t from_x,
             size_t from_y, size_t from_pitch) {
  return copy_rectangle(theirs, {to_ordinal, to, to_x, to_y, 0, to_pitch, 0},
                        {from_ordinal, from, from_x, from_y, 0, from_pitch, 0}, width, rows, 1,
                        [&] {
                          return theirs.memcpy2d(to_ordinal, from_ordinal, width, rows, to, to_x,
                                                 to_y, to_pitch, from, from_x, from_y, from_pitch);
                        });
}

int memcpy3d(TheirPlugin& theirs, int to_ordinal, int from_ordinal, size_t width, size_t rows,
             size_t planes, void* to, size_t to_x, size_t to_y, size_t to_z, size_t to_pitch,
             size_t to_rows, const void* from, size_t from_x, size_t from_y, size_t from_z,
             size_t from_pitch, size_t from_rows) {
  return copy_rectangle(theirs, {to_ordinal, to, to_x, to_y, to_z, to_pitch, to_rows},
                        {from_ordinal, from, from_x, from_y, from_z, from_pitch, from_rows}, width,
                        rows, planes, [&] {
                          return theirs.memcpy3d(to_ordinal, from_ordinal, width, rows, planes, to,
                                                 to_x, to_y, to_z, to_pitch, to_rows, from, from_x,
                                                 from_y, from_z, from_pitch, from_rows);
                        });
}

void run(TheirPlugin& theirs, int ordinal, void* region, void* data, void** arguments) {
  if (const Participant* other = participant) other->launch(open_device(theirs, ordinal));
  theirs.run(ordinal, region, data, arguments);
  has_just_run = data != nullptr;
}

void openacc_async_queue_callback(TheirPlugin& theirs, void* queue, void (*call)(void*),
                                  void* data) {
  if (!participant) return theirs.openacc_async_queue_callback(queue, call, data);
  if (++callbacks % kMostPutOff == 0) has_put_off = UINT64_MAX;
  using Call = std::pair<void (*)(void*), void*>;
  Call* wanted = metadata::create<Call>(call, data);
  if (!wanted) exit_with("out of memory for a callback of an OpenACC queue");
  const auto make = [](void* it) {
    const auto [function, argument] = *static_cast<Call*>(it);
    metadata::destroy(static_cast<Call*>(it));
    const bool was_in_callback = std::exchange(in_callback, true);
    function(argument);
    in_callback = was_in_callback;
  };
  theirs.openacc_async_queue_callback(queue, make, wanted);
}

}  // namespace ompmem::offload
