#pragma once

// Marks a public entry point. config/libompmem.map must list it too, under its version.
#define OMPMEM_EXPORT extern "C" [[gnu::visibility("default")]]
