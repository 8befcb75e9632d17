#include "libgomp/mapping/older_libgomp.h"

#include <algorithm>
#include <cstring>

#include "libgomp/mapping/map_kinds.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"

namespace ompmem::mapping {
namespace {

bool is_host(int number) {
  return number == -1 || number == runtimes::offloading().get_num_devices();
}

int is_accessible(const void*, size_t, int number) { return is_host(number); }

void* get_mapped_ptr(const void* address, int number) {
  const runtimes::Libgomp& runtime = runtimes::offloading();
  void* mapped = const_cast<void*>(address);
  if (!address || is_host(number)) return mapped;
  if (!runtime.target_is_present(address, number)) return nullptr;
  size_t size = 0;
  MapKind kind = kUseDevicePtr;
  runtime.target_data(number, 1, &mapped, &size, &kind);
  runtime.target_end_data();
  return mapped;
}

void* fill(void* memory, int byte, size_t size, int number) {
  if (is_host(number)) return memset(memory, byte, size);
  const runtimes::Libgomp& runtime = runtimes::offloading();
  char bytes[kKiB];
  memset(bytes, byte, sizeof bytes);
  size_t done = std::min(size, sizeof bytes);
  int error = runtime.target_memcpy(memory, bytes, done, 0, 0, number, runtime.get_num_devices());
  for (; error == 0 && done < size; done *= 2)
    error =
        runtime.target_memcpy(memory, memory, std::min(done, size - done), done, 0, number, number);
  if (error != 0)
    exit_with("omp_target_memset cannot write %zu bytes at %p on device %d; check those arguments",
              size, memory, number);
  return memory;
}

// A task may run at once, when it has waited for its dependences. Those are all among its siblings.
void wait_for(int dependence_count) {
  if (dependence_count > 0) runtimes::offloading().taskwait();
}

int copy_async(void* to, const void* from, size_t length, size_t to_offset, size_t from_offset,
               int to_device, int from_device, int count, void*) {
  wait_for(count);
  return runtimes::offloading().target_memcpy(to, from, length, to_offset, from_offset, to_device,
                                              from_device);
}

int copy_rect_async(void* to, const void* from, size_t element_size, int dimensions,
                    const size_t* volume, const size_t* to_offsets, const size_t* from_offsets,
                    const size_t* to_extents, const size_t* from_extents, int to_device,
                    int from_device, int count, void*) {
  wait_for(count);
  return runtimes::offloading().target_memcpy_rect(to, from, element_size, dimensions, volume,
                                                   to_offsets, from_offsets, to_extents,
                                                   from_extents, to_device, from_device);
}

void* fill_async(void* memory, int byte, size_t size, int number, int count, void*) {
  wait_for(count);
  return fill(memory, byte, size, number);
}

}  // namespace

constinit const runtimes::DeviceRoutines kStandIns = [] {
  runtimes::DeviceRoutines routines{};
  routines.target_is_accessible = is_accessible;
  routines.get_mapped_ptr = get_mapped_ptr;
  routines.target_memcpy_async = copy_async;
  routines.target_memcpy_rect_async = copy_rect_async;
  routines.target_memset = fill;
  routines.target_memset_async = fill_async;
  return routines;
}();

}  // namespace ompmem::mapping
