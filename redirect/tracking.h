// Reports the next allocator's large blocks, so that a copy can pin them and a trace name them.
#pragma once

#include <cstring>

#include "libgomp/openmp/modes.h"

namespace ompmem::redirect {

inline bool is_tracked(size_t size) {
  return size >= ompmem_mode_smallest_tracked.load(std::memory_order_relaxed);
}

inline bool tracks_blocks() { return is_tracked(SIZE_MAX - 1); }

inline size_t product_or_most(size_t count, size_t size) {
  size_t total = 0;
  return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

// `allocate` asks the next allocator, which also gets every bad alignment to refuse.
template <class Allocate>
[[gnu::always_inline]] inline void* tracked_for(const void* caller, size_t size, size_t alignment,
                                                bool zeroed, Allocate allocate) {
  if (!is_tracked(size)) [[likely]]
    return allocate();
  if (void* block = ompmem_mode_reuse(size, alignment, caller))
    return zeroed ? memset(block, 0, size) : block;
  void* const block = allocate();
  if (block) ompmem_mode_track(block, size, caller);
  return block;
}

template <class Allocate>
[[gnu::always_inline]] inline void* tracked(size_t size, size_t alignment, bool zeroed,
                                            Allocate allocate) {
  return tracked_for(__builtin_return_address(0), size, alignment, zeroed, allocate);
}

// The same for posix_memalign.
template <class Allocate>
[[gnu::always_inline]] inline int tracked(void** result, size_t size, size_t alignment,
                                          Allocate allocate) {
  if (!is_tracked(size) || alignment < sizeof(void*)) [[likely]]
    return allocate();
  int error = 0;
  void* const block =
      tracked(size, alignment, false, [&] { return (error = allocate()) ? nullptr : *result; });
  if (block) *result = block;
  return error;
}

}  // namespace ompmem::redirect
