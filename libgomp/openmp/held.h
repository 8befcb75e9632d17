// A live block in the hands of an OpenMP routine, and how a realloc moves its contents.
#pragma once

#include "libgomp/objects/pointers.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/blocks.h"

namespace ompmem::openmp {

// A live block of ours, with what its label says.
struct Held {
  Held(void* address, pool::Label label, size_t usable_size)
      : address(address),
        owner(Allocator::owner_of(label)),
        alignment(label.alignment()),
        size(usable_size - label.slack()) {}

  static std::optional<Held> at(void* address, Handle handle, const void* caller);

  void refund() const {
    if (owner) owner->refund(size);
  }

  void* address;
  Allocator* owner;  // Null if it has been destroyed.
  size_t alignment;
  size_t size;                       // As requested if its label has that, else as usable.
  std::optional<pool::Block> block;  // Unless it is watched, or a pool's.
  Handle asked = kNullAllocator;     // If it is watched.
  std::optional<objects::LiveBlock> of_pool;
};

struct Request {
  size_t size;
  size_t alignment;  // Rises along a chain of fallbacks, and never falls.
  Contents contents = Contents::kAny;
  Handle asked;
  const void* caller;
  Held* old = nullptr;  // For a realloc. Success frees or keeps it; failure leaves it as it was.
};

inline void require_not_pending(void* block) {
  const pool::Span* span = objects::Pool::any() ? pool::page_map::span_of(block) : nullptr;
  pool::PendingFrees* pending_frees = span ? span->heap->pending_frees.load() : nullptr;
  if (pending_frees && pending_frees->contains(block)) pool::stop_at_double_free(block);
}

void free_pools_block(const objects::LiveBlock& block, const void* caller);
bool is_device_block(const std::optional<objects::LiveBlock>& block);

// For a request that has an old block. The second copies it and frees it.
void free_old(const Request& request);
void move_contents(const Request& request, void* destination);

// Both end any request, also one that failed or had no old block, and return its result.
void* finish_move(void* block, const Request& request);
void* finish_move_by_driver(void* block, const Request& request);

// For a realloc to or from device memory. A failure frees the new block.
bool copy_by_driver(void* block, const void* from, size_t size, const void* caller);

}  // namespace ompmem::openmp
