// A GPU's own memory. It is the plugin's, unless libgomp has the device in a context of its own,
// outside which its kernels reach nothing, or copies as if all memory were the host's.
#pragma once

#include <ompmem.h>

namespace ompmem::device::memory {

// Each sets the thread's error when it fails, and has finished when it returns.
ompmem_status allocate(int device, size_t size, void*& memory);
ompmem_status free(int device, void* memory);
ompmem_status zero(int device, void* memory, size_t size);
ompmem_status copy(int device, void* to, const void* from, size_t size);  // Within the device.
ompmem_status upload(int device, void* to, const void* from_host, size_t size);
ompmem_status download(int device, void* to_host, const void* from, size_t size);

}  // namespace ompmem::device::memory
