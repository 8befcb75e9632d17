#include "libgomp/device/memory.h"

#include <algorithm>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/table.h"
#include "libgomp/offload/contexts.h"
#include "libgomp/offload/progress.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/shelter.h"

namespace ompmem::device::memory {
namespace {

bool needs_libgomp(int device) {
  const PluginDevice ours = plugin_of(device);
  return device < count_in_libgomp() &&
         (offload::requires_shared_memory() || !ours.plugin || !offload::shares_context(ours) ||
          !ours.plugin->device_alloc);
}

bool is_libgomps(int device) {
  return device >= 0 && !plugins::were_dropped() &&
         table[device].memory_is_libgomps.get(needs_libgomp, device);
}

template <class Call>
ompmem_status through_plugin(int device, const char* action, Call call) {
  const auto [plugin, ordinal] = plugin_of(device);
  if (!plugin || !plugin->device_alloc || !plugin->device_free || !plugin->device_zero ||
      !plugin->device_copy)
    return fail(OMPMEM_ERROR_UNSUPPORTED, "device %d cannot %s: %s", device, action,
                plugins::were_dropped() ? "a forked child has no driver; use pageable memory"
                                        : "its plugin offers no device memory; use a newer one");
  const DriverScope scope;
  return call(*plugin, ordinal) ? OMPMEM_SUCCESS : plugin->fail(ordinal, action);
}

ompmem_status copy_in_libgomp(void* to, int to_device, const void* from, int from_device,
                              size_t size) {
  const DriverScope scope;
  const int error = sheltered([&] {
    return runtimes::offloading().target_memcpy(to, from, size, 0, 0, to_device, from_device);
  });
  return error == 0 ? OMPMEM_SUCCESS
                    : fail_with_code(OMPMEM_ERROR_DRIVER, error,
                                     "omp_target_memcpy failed; see libgomp's message");
}

// libgomp waits for a copy to the host, and so for this one, but not for this one alone.
ompmem_status write_in_libgomp(void* to, int device, const void* from, int from_device,
                               size_t size) {
  char first = 0;
  const ompmem_status status = copy_in_libgomp(to, device, from, from_device, size);
  return status ? status : copy_in_libgomp(&first, count_in_libgomp(), to, device, 1);
}

ompmem_status copy_in_plugin(int device, void* to, const void* from, size_t size) {
  return through_plugin(device, "copy its memory", [&](const Plugin& plugin, int ordinal) {
    return plugin.device_copy(ordinal, to, from, size);
  });
}

}  // namespace

ompmem_status allocate(int device, size_t size, void*& memory) {
  offload::note_device_memory();
  if (!is_libgomps(device))
    return through_plugin(device, "allocate its memory", [&](const Plugin& plugin, int ordinal) {
      return (memory = plugin.device_alloc(ordinal, size)) != nullptr;
    });
  const DriverScope scope;
  sheltered([&] { memory = runtimes::offloading().target_alloc(size, device); });
  return memory ? OMPMEM_SUCCESS
                : fail(OMPMEM_ERROR_OUT_OF_MEMORY,
                       "omp_target_alloc found no room for %zu bytes on device %d; free or unmap "
                       "something there",
                       size, device);
}

ompmem_status free(int device, void* memory) {
  if (!is_libgomps(device))
    return through_plugin(device, "free its memory", [&](const Plugin& plugin, int ordinal) {
      return plugin.has_lost(memory) || plugin.device_free(ordinal, memory);
    });
  // libgomp ends the program if a free fails.
  const Plugin* plugin = plugin_of(device).plugin;
  const DriverScope scope;
  if (!plugin || !plugin->has_lost(memory))
    sheltered([&] { runtimes::offloading().target_free(memory, device); });
  return OMPMEM_SUCCESS;
}

ompmem_status zero(int device, void* memory, size_t size) {
  if (!is_libgomps(device))
    return through_plugin(device, "clear its memory", [&](const Plugin& plugin, int ordinal) {
      return plugin.device_zero(ordinal, memory, size);
    });
  // libgomp can only copy, so what is cleared doubles.
  static constinit char zeroes[16 * kKiB] = {};
  size_t done = std::min(size, sizeof zeroes);
  ompmem_status status = copy_in_libgomp(memory, device, zeroes, count_in_libgomp(), done);
  for (; status == OMPMEM_SUCCESS && done < size; done *= 2)
    status = copy(device, static_cast<char*>(memory) + done, memory, std::min(done, size - done));
  return status;
}

ompmem_status copy(int device, void* to, const void* from, size_t size) {
  return is_libgomps(device) ? write_in_libgomp(to, device, from, device, size)
                             : copy_in_plugin(device, to, from, size);
}

ompmem_status upload(int device, void* to, const void* from_host, size_t size) {
  return is_libgomps(device) ? write_in_libgomp(to, device, from_host, count_in_libgomp(), size)
                             : copy_in_plugin(device, to, from_host, size);
}

ompmem_status download(int device, void* to_host, const void* from, size_t size) {
  return is_libgomps(device) ? copy_in_libgomp(to_host, count_in_libgomp(), from, device, size)
                             : copy_in_plugin(device, to_host, from, size);
}

}  // namespace ompmem::device::memory
