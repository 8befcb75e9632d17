// How far the program has got with libgomp's offloading.
#pragma once

namespace ompmem::offload {

// With the arguments of GOMP_offload_register_ver, once libgomp has had them.
void note_image(unsigned version, const void* image);
bool has_image();

// The clauses of the program's `requires` directives, as libgomp's bits.
unsigned requirements();

// libgomp then takes every device's memory for the host's.
bool requires_shared_memory();

// libgomp has counted its devices, or is about to because of the program.
void note_counting();
bool counts_devices();

}  // namespace ompmem::offload
