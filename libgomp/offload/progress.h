// How far the program has got with libgomp's offloading.
#pragma once

#include <optional>

namespace ompmem::offload {

inline constexpr unsigned kUnifiedSharedMemory = 0x20, kReverseOffload = 0x80, kSelfMaps = 0x400;

// These two take arguments of GOMP_offload_register_ver. An image of GCC 12 has no requirements.
std::optional<unsigned> requirements_of(unsigned version, const void* image);

// Once libgomp has had them.
void note_image(unsigned version, const void* image);

// All OpenMP images of a program must require the same, so the first one tells.
bool knows_requirements();

// The clauses of the program's `requires` directives, as libgomp's bits.
unsigned requirements();

// libgomp then takes every device's memory for the host's.
bool requires_shared_memory();

// The program has that requirement, but libgomp does not know. Plugins that we cannot help are
// told.
void note_hidden_requirement();
unsigned hidden_requirements();

// Device memory is handed out, which a requirement that comes later cannot take back.
void note_device_memory();

// libgomp has counted its devices, or is about to because of the program.
void note_counting();
bool counts_devices();

}  // namespace ompmem::offload
