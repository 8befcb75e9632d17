// A module's own calls of C's allocation functions, and so Fortran's allocate.
#include <malloc.h>

#include <cstdlib>
#include <cstring>

#include "redirect/redirect.h"

using namespace ompmem::redirect;

extern "C" {

#pragma GCC visibility push(default)
decltype(malloc) __real_malloc;
decltype(calloc) __real_calloc;
decltype(realloc) __real_realloc;
decltype(aligned_alloc) __real_aligned_alloc;
decltype(memalign) __real_memalign;
decltype(posix_memalign) __real_posix_memalign;
#pragma GCC visibility pop

static void* redirect_malloc(size_t size) {
  Bypass<redirect_malloc>::if_off_go_to(__real_malloc);
  void* block = try_allocate(size);
  return block ? block : __real_malloc(size);
}

void* __wrap_malloc(size_t size) { return Bypass<redirect_malloc>::call(size); }

void* __wrap_calloc(size_t count, size_t size) {
  size_t total = 0;
  void* block =
      __builtin_mul_overflow(count, size, &total) ? nullptr : try_allocate(total, 1, true);
  return block ? block : __real_calloc(count, size);
}

// Another library's block becomes ours when the program resizes it.
void* __wrap_realloc(void* old, size_t size) {
  void* block = is_for_us(size) && ompmem_mode_size(old) == 0 ? try_allocate(size) : nullptr;
  if (!block) return __real_realloc(old, size);
  if (old) {
    const size_t old_size = malloc_usable_size(old);
    memcpy(block, old, size < old_size ? size : old_size);
    free(old);
  }
  return block;
}

void* __wrap_reallocarray(void* old, size_t count, size_t size) {
  size_t total = 0;
  return __wrap_realloc(old, __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total);
}

void* __wrap_aligned_alloc(size_t alignment, size_t size) {
  void* block = try_allocate(size, alignment);
  return block ? block : __real_aligned_alloc(alignment, size);
}

void* __wrap_memalign(size_t alignment, size_t size) {
  void* block = try_allocate(size, alignment);
  return block ? block : __real_memalign(alignment, size);
}

int __wrap_posix_memalign(void** result, size_t alignment, size_t size) {
  void* block = alignment >= sizeof(void*) ? try_allocate(size, alignment) : nullptr;
  if (!block) return __real_posix_memalign(result, alignment, size);
  *result = block;
  return 0;
}
}
