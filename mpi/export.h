#pragma once

// Marks a public entry point. config/libompmem-mpi.map must list it too.
#define OMPMEM_EXPORT extern "C" [[gnu::visibility("default")]]
