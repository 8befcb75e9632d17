// The model's blocks, and what it can observe of their memory.
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace ompmem::stress {

struct Allocator;

inline constexpr size_t kImpossible = size_t{1} << 60;

// Every byte of a block repeats its tag, so blocks that overlap damage each other.
struct Block {
  char* address = nullptr;
  size_t size = 0;
  size_t alignment = 1;  // What omp_realloc must keep.
  uint64_t tag = 0;
  Allocator* owner = nullptr;  // The one that served it.
  size_t usable = 0;           // Known only for a block of a pool of <ompmem.h>.
};

// The whole usable size is the caller's, so the block grows to that.
inline void fill(Block& block) {
  block.size = std::max(block.size, block.usable);
  memcpy(block.address, &block.tag, std::min(block.size, sizeof block.tag));
  for (size_t done = sizeof block.tag; done < block.size; done *= 2)
    memcpy(block.address + done, block.address, std::min(done, block.size - done));
}

inline bool repeats(const char* address, size_t size, uint64_t tag) {
  const size_t head = std::min(size, sizeof tag);
  return memcmp(address, &tag, head) == 0 && memcmp(address, address + head, size - head) == 0;
}

inline bool is_intact(const Block& block) { return repeats(block.address, block.size, block.tag); }

inline bool has_alignment(const void* address, size_t alignment) {
  return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

inline size_t page_size() { return sysconf(_SC_PAGESIZE); }

// The kernel refuses to invalidate a locked page.
inline bool is_locked(const char* address) {
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) & -page_size();
  return syscall(SYS_msync, page, 1L, long{MS_INVALIDATE}) != 0 && errno == EBUSY;
}

}  // namespace ompmem::stress
