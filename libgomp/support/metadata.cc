#include "libgomp/support/metadata.h"

#include <sys/mman.h>

#include <cstring>

#include "libgomp/support/bits.h"
#include "libgomp/support/mutex.h"

namespace ompmem::metadata {
namespace {

constexpr size_t kFirstSlab = 64 * kKiB, kLargestSlab = 256 * kKiB;
constexpr size_t kLargestInSlab = 24 * kKiB;  // A heap fits, and so needs no mapping of its own.

struct FreeRecord {
  FreeRecord* next;
};

constinit Mutex mutex{LockRank::kMetadata};
constinit FreeRecord* free_records[kLargestInSlab / kCacheLine + 1] = {};  // By cache lines.
constinit char* slab = nullptr;
constinit size_t slab_left = 0, next_slab = kFirstSlab;

void* map(size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

}  // namespace

void* allocate(size_t size) {
  if (size > kLargestInSlab) return map(size);
  size = align_up(size, kCacheLine);
  const Lock lock(mutex);
  FreeRecord*& recycled = free_records[size / kCacheLine];
  if (recycled) return memset(std::exchange(recycled, recycled->next), 0, size);
  if (slab_left < size) {
    void* fresh = map(next_slab);
    if (!fresh) return nullptr;
    slab = static_cast<char*>(fresh);
    slab_left = std::exchange(next_slab, std::min(2 * next_slab, kLargestSlab));
  }
  slab_left -= size;
  return std::exchange(slab, slab + size);
}

void free(void* memory, size_t size) {
  if (size > kLargestInSlab) {
    munmap(memory, size);
    return;
  }
  const Lock lock(mutex);
  FreeRecord*& recycled = free_records[divide_up(size, kCacheLine)];
  recycled = new (memory) FreeRecord{recycled};
}

void on_fork(ForkPhase phase) { mutex.hold_across_fork(phase); }

}  // namespace ompmem::metadata
