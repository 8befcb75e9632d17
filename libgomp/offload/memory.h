// libgomp's device memory and copies, in which a higher layer may take part.
#pragma once

#include "libgomp/offload/their_plugin.h"
#include "libgomp/support/callback.h"

namespace ompmem::offload {

struct OpenDevice {
  int number;         // OpenMP's.
  PluginDevice ours;  // Has no plugin unless libgomp uses the device in that one's context.
  const TheirPlugin& theirs;

  // What libgomp would have done.
  void* allocate(size_t size) const;
  bool free(void* memory) const;
};

struct Copy {
  OpenDevice device;
  char* host;
  size_t size;
  size_t extent;  // From the first byte on the host to the last. Only a rectangle has gaps.
  bool is_to_host;
  bool is_divisible;
};

// Most of these run under the device's lock, so they must not call libgomp.
struct Participant {
  void* (*allocate)(const OpenDevice& device, size_t size);
  bool (*free)(const OpenDevice& device, void* memory);
  void (*close)(const OpenDevice& device);

  // Calls `perform` with the offset and size of each piece. It may leave out a copy that is not
  // divisible, which libgomp then makes row by row.
  void (*copy)(const Copy& copy, Callback<size_t, size_t> perform);
  void (*launch)(const OpenDevice& device);
};

// Set once, when there is something to do.
inline constinit std::atomic<const Participant*> participant{nullptr};

// Whether the driver has called the thread back from a queue. It must not call the driver then.
bool is_in_callback();

void note_closing(const TheirPlugin& theirs, int ordinal);

// Each stands before the hook of its name.
void* alloc(TheirPlugin& theirs, int ordinal, size_t size);
bool free(TheirPlugin& theirs, int ordinal, void* memory);
bool host2dev(TheirPlugin& theirs, int ordinal, void* to, const void* from, size_t size);
bool dev2host(TheirPlugin& theirs, int ordinal, void* to, const void* from, size_t size);
bool openacc_async_host2dev(TheirPlugin& theirs, int ordinal, void* to, const void* from,
                            size_t size, void* queue);
bool openacc_async_dev2host(TheirPlugin& theirs, int ordinal, void* to, const void* from,
                            size_t size, void* queue);
int memcpy2d(TheirPlugin& theirs, int to_ordinal, int from_ordinal, size_t width, size_t rows,
             void* to, size_t to_x, size_t to_y, size_t to_pitch, const void* from, size_t from_x,
             size_t from_y, size_t from_pitch);
int memcpy3d(TheirPlugin& theirs, int to_ordinal, int from_ordinal, size_t width, size_t rows,
             size_t planes, void* to, size_t to_x, size_t to_y, size_t to_z, size_t to_pitch,
             size_t to_rows, const void* from, size_t from_x, size_t from_y, size_t from_z,
             size_t from_pitch, size_t from_rows);
void run(TheirPlugin& theirs, int ordinal, void* region, void* data, void** arguments);
void openacc_async_queue_callback(TheirPlugin& theirs, void* queue, void (*call)(void*),
                                  void* data);

}  // namespace ompmem::offload
