// Anonymous mappings. Sizes are multiples of the system's page size. Failures leave errno set.
#pragma once

#include "libgomp/support/bits.h"

namespace ompmem::os {

inline constexpr size_t kBigMapping = 1 * kMiB;

// All of a dense mapping will be resident. If it is big too, it starts on a huge page and asks for
// huge pages. A staggered one is dense, but may start a few pages earlier. Sparse ones cost only
// the pages that are touched, and merge with their neighbours.
enum class Use { kSparse, kDense, kStaggered };
char* map(size_t size, size_t alignment, Use use = Use::kDense);
bool unmap(char* base, size_t size);

// Keeps a lock on the pages, and extends it to new ones. A dense mapping keeps its place in a huge
// page. Null leaves the mapping as it was.
char* remap(char* base, size_t size, size_t new_size, size_t alignment, Use use);

bool lock_pages(char* base, size_t size);
bool lock_pages_on_fault(char* base, size_t size);  // It counts against the limit at once.
bool unlock_pages(char* base, size_t size);

// Questions about any whole pages.
bool is_mapped(char* base, size_t size);
bool has_locked_page(char* base, size_t size);
size_t resident_bytes(char* base, size_t size);

// The file that is mapped at an address, or the kernel's word such as "[heap]", or "".
// For use in a shelter.
class MappingName {
 public:
  MappingName() = default;
  explicit MappingName(const void* address);
  const char* c_str() const { return text_; }

 private:
  char text_[256] = "";
};

// Makes any range inaccessible if it is unmapped, so that no later mapping lands there. A forked
// child may still free the blocks of a driver's that it has lost, and must not take others for
// them.
void fence_off(char* base, size_t size);

}  // namespace ompmem::os
