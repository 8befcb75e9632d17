#include "libgomp/linux/heaps.h"

#include "libgomp/linux/provider.h"
#include "libgomp/support/metadata.h"

namespace ompmem::linux {
namespace {

struct Memory {
  explicit Memory(Kind kind) : kind(kind), provider(kind) {}
  Kind kind;
  KindProvider provider;
  pool::Heap* heap = nullptr;
  Memory* next = nullptr;
};

// The list only grows, at its front, so readers take no lock.
constinit Mutex memories_mutex;
constinit std::atomic<Memory*> memories{nullptr};

}  // namespace

pool::Heap* heap_of(Kind kind) {
  const Lock lock(memories_mutex);
  for (const Memory* memory = memories; memory; memory = memory->next)
    if (memory->kind == kind) return memory->heap;
  Memory* memory = metadata::create<Memory>(kind);
  const bool has_small_blocks = !kind.placement.divides_blocks();
  if (!memory || !(memory->heap = pool::Heap::create(memory->provider, has_small_blocks))) {
    metadata::destroy(memory);
    return nullptr;
  }
  memory->next = memories;
  memories = memory;
  return memory->heap;
}

std::optional<Kind> kind_of(const pool::Heap& heap) {
  for (const Memory* memory = memories; memory; memory = memory->next)
    if (memory->heap == &heap) return memory->kind;
  return std::nullopt;
}

void trim_heaps_like(Kind kind) {
  for (const Memory* memory = memories; memory; memory = memory->next)
    if (memory->kind.space == kind.space && memory->kind.pinned == kind.pinned)
      memory->heap->trim_to_reserve();
}

void guard_heaps(ForkPhase phase) { hold_across_fork(memories_mutex, phase); }

}  // namespace ompmem::linux
