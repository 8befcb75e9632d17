// What -foffload-memory links into a program, and what `ompmem run` preloads.
//  - Before a module's constructors, calls.cc aims its pointers to the allocation functions at
//    wrappers. Other libraries' calls are left alone: a driver allocates while it holds its locks.
//  - Any library may free or resize such a block, so the executable, which comes first in every
//    lookup, defines free, realloc and delete. They pass other blocks to the next definition.
//  - track.cc shows the large blocks of every other library, without changing where they come from.
// None of it may refer to the C++ library, or need more of the linker than a plain link does.
#pragma once

#include <malloc.h>

#include <cstdlib>

#include "libgomp/openmp/modes.h"
#include "redirect/module.h"

#pragma GCC visibility push(hidden)

namespace ompmem::redirect {

// Each copy of this code serves one module, once.
void redirect_calls(const dl_phdr_info& module, bool with_new = true);

// The same for one more library, after that call. False if there are too many.
inline constexpr size_t kMostLibraries = 256;
bool redirect_library_calls(const dl_phdr_info& library, bool with_new);

// For the unified mode, once it runs: the libraries that OMPMEM_USM_LIBRARIES names. The first
// call takes those that are loaded, and the second one that is being loaded, if it is named.
inline constexpr char kLibrariesVariable[] = "OMPMEM_USM_LIBRARIES";
void redirect_named_libraries(bool with_new);
bool redirect_if_named(const dl_phdr_info& library);
bool is_named_library(const dl_phdr_info& library);

// The same as the first, for the module that this code is linked into. It may be repeated.
void redirect_own_calls();

bool is_allocation_function(const char* name);

// Where the redirected module lies; empty until then.
extern constinit Range redirected_module;

inline bool is_for_us(size_t size) {
  return size >= ompmem_mode_state.smallest.load(std::memory_order_relaxed);
}

inline bool any_block_is_ours() {
  return ompmem_mode_state.has_blocks.load(std::memory_order_relaxed);
}

// Another library's block becomes ours when the program resizes it. Null leaves it as it is.
inline void* try_adopt(void* old, size_t size, const void* caller) {
  if (!is_for_us(size) || ompmem_mode_size(old) != 0) return nullptr;
  void* const block = ompmem_mode_alloc(size, 1, false, caller);
  if (block && old) {
    const size_t old_size = malloc_usable_size(old);
    memcpy(block, old, size < old_size ? size : old_size);
    free(old);
  }
  return block;
}

}  // namespace ompmem::redirect

// The functions of frees.cc, whichever ones win the names.
extern "C" [[gnu::weak]] void __ompmem_free(void* block) noexcept;
extern "C" [[gnu::weak]] void* __ompmem_realloc(void* block, size_t size) noexcept;

#pragma GCC visibility pop

// Defined in the executable or the preloaded object. A library's constructors run first, so it
// calls this too.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __ompmem_start_executable();
