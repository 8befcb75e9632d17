// The tools that may be watching the program. All are found at run time, so that the library needs
// no rebuild; each call does nothing without its tool.
#pragma once

#include <cstddef>

namespace ompmem::sanitizers {

bool has_address_sanitizer();
bool has_leak_sanitizer();
bool has_thread_sanitizer();
bool has_valgrind();

// A block's life, inside `whole` bytes at `base` that are otherwise out of bounds.
struct Extent {
  char* base;
  size_t whole;
  char* block;
  size_t size;
};
void note_allocated(const Extent& extent, bool zeroed);
void note_freed(const Extent& extent);
void note_returned_to_pool(const Extent& extent);

// For the calling thread. ThreadSanitizer sees only part of what a driver does, and not our locks.
void ignore_races(bool ignore);

// Pointers stored in a root keep malloc's blocks from counting as leaks.
void add_root(const void* base, size_t size);
void remove_root(const void* base, size_t size);

// Has the tool report a free of what it knows to be no live block.
void report_bad_free(void* pointer);

}  // namespace ompmem::sanitizers
