// Memory for the runtime's own records. It comes from mmap, never from malloc or a pool.
// Records of up to 16 KiB stay mapped for ever.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "libgomp/support/process.h"

namespace ompmem::metadata {

// Zeroed memory, or null. A size that is a multiple of a cache line is aligned to one.
void* allocate(size_t size);
void free(void* memory, size_t size);

template <class T, class... Arguments>
T* create(Arguments&&... arguments) {
  void* memory = allocate(sizeof(T));
  return memory ? new (memory) T(std::forward<Arguments>(arguments)...) : nullptr;
}

// For a type whose initial state is all zero bytes. Pages that are never used stay untouched.
template <class T>
T* create_zeroed(size_t count = 1) {
  return static_cast<T*>(allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
}

template <class T>
void destroy(T* objects, size_t count = 1) {
  if (!objects) return;
  std::destroy_n(objects, count);
  free(objects, count * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
}

void on_fork(ForkPhase phase);

}  // namespace ompmem::metadata
