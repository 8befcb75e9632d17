// A whole allocator to preload, like jemalloc: its delete does not call free. It never reuses
// memory, and stops the program when it is given a block that is not its own.
#include "testsuite/support/check.h"

#include <malloc.h>

#include <atomic>
#include <new>

namespace {

struct Header {
  size_t size;
  bool live;
};

char arena[256 * MIB];
std::atomic<size_t> used;

Header& header_of(uintptr_t address) {
  CHECK(address - address_of(arena) < sizeof arena);
  return reinterpret_cast<Header*>(address)[-1];
}

void* take(size_t size, size_t alignment = 1) {
  if (alignment < sizeof(Header)) alignment = sizeof(Header);
  const size_t padded = sizeof(Header) + alignment + size;
  const size_t offset = used.fetch_add(padded);
  CHECK_LE(offset + padded, sizeof arena);
  const uintptr_t start = address_of(arena) + offset + sizeof(Header);
  const uintptr_t address = (start + alignment - 1) / alignment * alignment;
  header_of(address) = {size, true};
  return reinterpret_cast<void*>(address);
}

void give_back(void* block) {
  if (block == nullptr) return;
  CHECK(header_of(address_of(block)).live);
  header_of(address_of(block)).live = false;
}

}  // namespace

extern "C" {

bool other_is_live(uintptr_t address) { return header_of(address).live; }

void* malloc(size_t size) noexcept { return take(size); }
void* calloc(size_t count, size_t size) noexcept { return take(count * size); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return take(size, alignment); }
void free(void* block) noexcept { give_back(block); }

int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  *block = take(size, alignment);
  return 0;
}

size_t malloc_usable_size(void* block) noexcept {
  return block != nullptr ? header_of(address_of(block)).size : 0;
}

void* realloc(void* old, size_t size) noexcept {
  void* block = take(size);
  const size_t old_size = malloc_usable_size(old);
  if (old != nullptr) memcpy(block, old, size < old_size ? size : old_size);
  give_back(old);
  return block;
}
}

void* operator new(size_t size) { return take(size); }
void* operator new[](size_t size) { return take(size); }
void operator delete(void* block) noexcept { give_back(block); }
void operator delete[](void* block) noexcept { give_back(block); }
void operator delete(void* block, size_t) noexcept { give_back(block); }
void operator delete[](void* block, size_t) noexcept { give_back(block); }
