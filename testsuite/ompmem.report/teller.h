// Each event has its caller's site.
#pragma once

#include <cstddef>

extern "C" {

// kMalloc is the latest block of tell_malloc, and kNothing gets no kArray.
enum Storage : int { kNothing, kMalloc, kStatic, kStack, kPinned };

char* tell_malloc(size_t size);
void tell_copy(const void* address, size_t size, Storage storage);
void tell_map(const void* address, size_t size);
void tell_unmap(const void* address, size_t size);
void tell_region_on_host();
void tell_unseen();
}
