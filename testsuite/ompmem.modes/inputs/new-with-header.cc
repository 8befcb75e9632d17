// A replacement of new that stands on malloc and puts a header before each block.
#include "testsuite/ompmem.modes/inputs/new-with-header.h"

#include <atomic>
#include <new>

namespace {

struct alignas(__STDCPP_DEFAULT_NEW_ALIGNMENT__) Header {
  void* block;
  size_t size;
};

std::atomic<size_t> deletions;

Header* header_of(void* block) { return reinterpret_cast<Header*>(address_of(block)) - 1; }

}  // namespace

bool has_header(void* block, size_t size) {
  return header_of(block)->block == block && header_of(block)->size == size;
}

size_t deletion_count() { return deletions; }

void* operator new(size_t size) {
  auto* header = static_cast<Header*>(malloc(sizeof(Header) + size));
  if (header == nullptr) throw std::bad_alloc();
  *header = {header + 1, size};
  return header + 1;
}

// Older programs lack the sized form, and count on the library's to call theirs.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif
void operator delete(void* block) noexcept {
  if (block == nullptr) return;
  CHECK(header_of(block)->block == block);
  ++deletions;
  free(header_of(block));
}
