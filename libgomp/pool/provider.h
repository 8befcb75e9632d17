// Where a heap gets its memory. This is all that the pool knows of operating systems and devices.
#pragma once

#include <cstddef>
#include <cstdint>

#include "libgomp/support/failure.h"

namespace ompmem::pool {

inline constexpr unsigned kPageShift = 12;
inline constexpr size_t kPageSize = size_t{1} << kPageShift;

// No address space holds more, so sums of such sizes cannot overflow.
inline constexpr size_t kLargestRequest = size_t{1} << 47;

// One allocation of a provider. Base and size are multiples of kPageSize.
struct Region {
  char* base = nullptr;
  size_t size = 0;
  bool zeroed = false;    // It held only zeroes when it was acquired.
  bool flexible = false;  // It may be resized, and any run of whole granules released by itself.
  bool disowned = false;  // It is a parent process's.
  uint8_t source = 0;     // The provider's own notes.
  void* origin = nullptr;
  size_t padding = 0;  // What it costs beyond its size, where users can see that.
};

// How a heap should size and keep its chunks.
struct Policy {
  size_t granule = kPageSize;   // Every chunk is a multiple of this power of two,
  size_t multiple = kPageSize;  // and of this one unless memory is short.
  // A chunk that blocks share adds a fraction to what the heap holds, within bounds.
  size_t growth_divisor = 1;
  size_t min_chunk = 0;
  size_t max_small_chunk = 0;
  size_t max_large_chunk = 0;
  bool affords_huge_pages = false;   // Chunks may be rounded up to whole ones.
  bool affords_spare_pages = false;  // A large block may get a page that it did not ask for.
  bool affords_arenas = false;       // Threads may keep free pages apart from each other.
  size_t own_chunk_from = 0;  // A first-time block of this size gets a chunk of exactly its size.
  // Above this size every block does, and keeps it to itself. Neither is resized.
  size_t exact_chunk_above = SIZE_MAX;
  size_t keep = 0;  // Bytes of free chunks kept without evidence that they are needed.
  bool learns_to_keep = true;
  bool learns_from_small = true;  // From the chunks of small blocks too.
  bool expires = false;  // What it learned or keeps may be released by a thread of ours when idle.
  size_t reserve = 0;    // Bytes of free chunks kept when the heap has no users.
  size_t cache_budget = 0;           // Bytes that one thread may cache.
  bool shares_cache_budget = false;  // It is then for all threads together.
};

// The pool calls a provider from any thread. It holds no lock meanwhile that a request needs,
// unless memory has run out.
class Provider {
 public:
  // Asked before each growth, as limits may change.
  virtual Policy policy() = 0;

  // `zeroed` says that the user wants the whole region cleared.
  virtual Failure acquire(Region& region, size_t size, size_t alignment, bool zeroed) = 0;

  // After a failure the region is still usable, and is offered again later.
  virtual Failure release(const Region& region) = 0;

  // Changes the size of a flexible region and keeps its contents; growing may move the base.
  // A failure changes nothing.
  virtual Failure resize(Region& /*region*/, size_t /*size*/, size_t /*alignment*/) {
    return kRefused;
  }

  virtual Failure zero(void* memory, size_t size) = 0;
  virtual Failure copy(void* to, const void* from, size_t size) = 0;

  // The Region::padding that acquire() is likely to give.
  virtual size_t padding_for(size_t /*size*/, size_t /*alignment*/) const { return 0; }

  // Before a request fails, every heap that consumes what it lacks is trimmed.
  virtual bool consumes(Resource /*resource*/) const { return false; }

  // Whether all its memory has been released for the program's exit.
  virtual bool is_finalised() const { return false; }

  // If false, a forked child reuses none of the parent's regions and passes each to disown().
  virtual bool survives_fork() const { return true; }
  virtual void disown(Region& /*region*/) {}

 protected:
  ~Provider() = default;
};

}  // namespace ompmem::pool
