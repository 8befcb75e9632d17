// Pageable memory that the pinned mode pins when it is copied.
//
// A registration that outlived its pages would make later copies read the old ones, in silence. So
// a range is entered here only if its end is sure to be reported.
#pragma once

#include <atomic>

#include "libgomp/offload/memory.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/process.h"
#include "libgomp/tracing/format.h"

namespace ompmem::modes::pinnable {

// A large block of the program's malloc, which `free` gives back. None of these calls a driver, but
// for the free of a pinned block that the cache has no room for.
using Free = void(void*);
void add_block(void* block, size_t size, const void* site);
bool free_block(void* block, Free* free);   // False leaves the block to the caller.
size_t pinned_size_or_forget(void* block);  // 0 if the block may be resized.
void* reuse_block(size_t size, size_t alignment,
                  const void* site);  // A freed one that is still pinned, or null.

// Every free in the process asks, so counts of the blocks by hash turn nearly all away with one
// load.
inline constexpr unsigned kFilterBits = 12;
[[gnu::visibility("hidden")]] extern constinit std::atomic<uint32_t> filter[1 << kFilterBits];
inline std::atomic<uint32_t>& filter_of(const void* block) {
  return filter[address_of(block) * 0x9e3779b97f4a7c15 >> (64 - kFilterBits)];
}
inline bool may_know(const void* block) {
  return filter_of(block).load(std::memory_order_relaxed) != 0;
}

struct Block {
  const void* begin;  // Null if there is none.
  size_t size;
  const void* site;
};
Block block_around(const void* address);

// An object's static data, and what a target data region maps. Null if that needs no entry.
struct Range;
void add_static(char* begin, size_t size);
Range* add_mapped(char* begin, size_t size);
void remove(Range& range);
void remove_static(char* begin, size_t size);

// Pins what the copy is about to use, if that pays. Otherwise it tells why not.
tracing::format::Obstacle pin_for(const offload::Copy& copy);

// Gives back the freed blocks that were kept for being pinned.
void trim();

// Before a fork takes any lock. It may take pinned pages from the parent's registration, or leave
// them out of the child. They are pinned again by their next copy.
void unpin_for_fork();
void on_fork(ForkPhase phase);

}  // namespace ompmem::modes::pinnable
