// The large blocks of ordinary memory that OpenMP's allocators hand out. They come from malloc, as
// libgomp's do, and so cost what they would without us.
#pragma once

#include "libgomp/heaps/locate.h"
#include "libgomp/pool/heap.h"

namespace ompmem::heaps::malloc_blocks {

// False within malloc itself, and for good once that is seen to take its memory from us.
bool are_available();

// While one lives they are not: for blocks that the program's free() must recognise.
class [[nodiscard]] Unavailable {
 public:
  Unavailable() : was_inside_(std::exchange(inside_, true)) {}
  Unavailable(const Unavailable&) = delete;
  ~Unavailable() { inside_ = was_inside_; }

 private:
  friend bool are_available();
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool inside_ = false;
  bool was_inside_;
};

// These two give null for a failure, which changes nothing.
void* allocate(Pool& pool, const pool::Heap::Request& request);
void* resize(const LiveBlock& block, const pool::Heap::Request& request);

void release(const LiveBlock& block);
LiveBlock find(const void* address);

// For a signal handler, which may have interrupted a change.
LiveBlock find_if_steady(const void* address);

// Adds them to the figures of their pool.
void count(const Pool& pool, ompmem_pool_stats& stats);

}  // namespace ompmem::heaps::malloc_blocks
