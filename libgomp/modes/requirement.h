// Whether the unified mode meets `requires unified_shared_memory` in libgomp's place.
#pragma once

#include <cstddef>

namespace ompmem::modes {

void unify();
void note_flag();  // The executable was linked with it.
bool is_unified();

// What libgomp is to get for an offload image. Where we meet the requirement, libgomp is not told
// of it, and so treats the GPU as it would for any program.
const void* image_to_register(unsigned version, const void* host_table, const void* image);
const void* image_to_unregister(const void* image);

// It is unknown if the program has the flag, and a compiler that cannot record it.
enum class Requirement { kAbsent, kUnknown, kPresent };
Requirement requirement();

// False where a pointer to unmapped memory is to be null in a region, as GCC 12 has it.
bool keeps_host_pointers();

// Whether a device may hold variables of its own, from `declare target`.
bool has_device_variables();

// For omp_target_alloc, whose memory the requirement opens to the host too.
void* allocate_shared(int device, size_t size, const void* caller);
bool free_shared(void* block, const void* caller);  // False if it is not from there.

}  // namespace ompmem::modes
