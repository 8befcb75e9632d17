// Every module's free and realloc.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "redirect/next.h"
#include "redirect/redirect.h"
#include "redirect/tracking.h"

using namespace ompmem::redirect;

namespace {

constinit Next<void(void*)> next_free("free");
constinit Next<void*(void*, size_t)> next_realloc("realloc");
constinit Next<size_t(void*)> next_usable_size("malloc_usable_size");

size_t size_if_ours(void* block) { return any_block_is_ours() ? ompmem_mode_size(block) : 0; }

// For the first free, and those that looking up the next one makes.
[[gnu::noinline]] void free_early(void* block, const void* caller) {
  if (const auto next = next_free.get()) return ompmem_mode_free_or(block, next);
  if (any_block_is_ours()) ompmem_mode_free(block, caller);
}

void redirect_free(void* block) {
  const auto next = next_free.known();
  if (!next) [[unlikely]]
    return free_early(block, __builtin_return_address(0));
  Bypass<redirect_free>::if_off_go_to(next);
  ompmem_mode_free_or(block, next);
}

// The next allocator could move or release the pages of a pinned block, so it gets a new request.
void* resize_foreign(void* block, size_t size, const void* caller) {
  const auto next = next_realloc.get();
  if (!tracks_blocks()) return next(block, size);
  const bool moves = block && ompmem_mode_pinned_size(block) != 0;
  void* const resized = moves && size == 0 ? nullptr : next(moves ? nullptr : block, size);
  if (moves && resized) memcpy(resized, block, std::min(size, next_usable_size.get()(block)));
  if (moves && (resized || size == 0)) redirect_free(block);
  if (resized && is_tracked(size)) ompmem_mode_track(resized, size, caller);
  return resized;
}

}  // namespace

[[gnu::constructor(101)]] void ompmem::redirect::find_next_frees() {
  next_free.get();
  next_realloc.get();
}

extern "C" {

void __ompmem_free(void* block) noexcept { Bypass<redirect_free>::call(block); }

INTERPOSED [[gnu::alias("__ompmem_free")]] void free(void* block) noexcept;

void* __ompmem_realloc(void* block, size_t size) noexcept {
  // The linker binds the executable's own calls to this definition, with no pointer to redirect.
  if (const void* caller = __builtin_return_address(0); redirected_module.holds(caller))
    if (void* adopted = try_adopt(block, size, caller)) return adopted;
  const size_t old_size = size_if_ours(block);
  if (old_size == 0) return resize_foreign(block, size, __builtin_return_address(0));
  void* resized = ompmem_mode_realloc(block, size, __builtin_return_address(0));
  if (resized || size == 0) return resized;
  if (!(resized = resize_foreign(nullptr, size, __builtin_return_address(0)))) return nullptr;
  memcpy(resized, block, size < old_size ? size : old_size);
  ompmem_mode_free(block, __builtin_return_address(0));
  return resized;
}

INTERPOSED [[gnu::alias("__ompmem_realloc")]] void* realloc(void* block, size_t size) noexcept;

INTERPOSED size_t malloc_usable_size(void* block) noexcept {
  const size_t size = size_if_ours(block);
  return size != 0 ? size : next_usable_size.get()(block);
}
}
