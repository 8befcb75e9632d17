// Chooses the one device for which this process page-locks memory, and calls its plugin.
#pragma once

#include <cstddef>
#include <optional>

#include "libgomp/plugins/plugins.h"
#include "libgomp/support/failure.h"

namespace ompmem {

struct PageLocker {
  const Plugin* plugin = nullptr;  // Null if no device is capable.
  int device = 0;                  // In the plugin's own numbering.
  bool unavailable = false;        // OMPMEM_PLUGIN cannot be met, and mlock must not stand in.

  bool uses_mlock() const { return !plugin && !unavailable; }
  bool can_register() const { return plugin && plugin->host_register && plugin->host_unregister; }
  const char* name() const { return plugin ? plugin->name : unavailable ? "unavailable" : "mlock"; }
};

// The first call makes the choice, which holds for the life of the process.
PageLocker page_locker();

// The same without a call of libgomp: this device, if it is capable and no other has been chosen.
PageLocker page_locker_for(PluginDevice device, int number);

// For allocations that the program did not ask to have pinned: these must not make every MPI rank
// open GPU 0. So the choice waits until there is just one device, or the program has named one in
// OMP_DEFAULT_DEVICE or by a hint.
std::optional<PageLocker> page_locker_if_settled();
void accept_device_hints();
bool awaits_device_hint();
void hint_device(int number);

// A failure that is no shortage has been reported.
Failure gomp_page_locked_host_alloc(void** memory, size_t size);

// False if the driver refused, and the memory is still ours.
bool gomp_page_locked_host_free(void* memory);

// The same for a mapping of our own, where the locker can register.
Failure register_page_locked(void* memory, size_t size);
bool unregister_page_locked(void* memory);

}  // namespace ompmem
