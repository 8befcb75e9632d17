// The executable's free, realloc and delete. They are weak, so that a program's own win.
#include <malloc.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "redirect/redirect.h"

using namespace ompmem::redirect;
using ompmem::openmp::Redirect;

#define INTERPOSED [[gnu::weak, gnu::visibility("default")]]

namespace {

// The definition after the executable's, which may be jemalloc's or a sanitizer's.
template <class Function>
class Next {
 public:
  explicit constexpr Next(const char* name) : name_(name) {}

  Function* get() {
    Function* function = function_.load(std::memory_order_relaxed);
    return function ? function : find();
  }

 private:
  // dlsym may call free, so that may find no next definition yet.
  [[gnu::noinline]] Function* find() {
    static constinit thread_local bool searching = false;
    if (searching) return nullptr;
    searching = true;
    function_ = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name_));
    searching = false;
    return function_;
  }

  const char* name_;
  std::atomic<Function*> function_{nullptr};
};

constinit Next<void(void*)> next_free("free");
constinit Next<void*(void*, size_t)> next_realloc("realloc");
constinit Next<size_t(void*)> next_usable_size("malloc_usable_size");

size_t size_if_ours(void* block) { return any_block_is_ours() ? ompmem_mode_size(block) : 0; }

// libstdc++'s delete ends in free(), by way of any that the program has replaced, so it gets every
// block. One that belongs to a whole allocator, such as jemalloc's, must not get ours.
template <class... Arguments>
class Delete {
 public:
  explicit constexpr Delete(const char* name) : next_(name) {}

  void operator()(void* block, Arguments... arguments) {
    const auto next = next_.get();
    if (!next) return free(block);
    if (any_block_is_ours() && next_bypasses_free(next) && ompmem_mode_free(block)) return;
    next(block, arguments...);
  }

 private:
  bool next_bypasses_free(void (*next)(void*, Arguments...)) {
    if (bypasses_.load(std::memory_order_relaxed) < 0)
      bypasses_ = module_of(next).dli_fbase == module_of(next_free.get()).dli_fbase;
    return bypasses_.load(std::memory_order_relaxed) != 0;
  }

  Next<void(void*, Arguments...)> next_;
  std::atomic<int> bypasses_{-1};
};

}  // namespace

extern "C" {

extern const ompmem::openmp::Mode __ompmem_linked_mode;

void __ompmem_free(void* block) noexcept {
  if (any_block_is_ours() && ompmem_mode_free(block)) return;
  if (const auto next = next_free.get()) next(block);
}

INTERPOSED [[gnu::alias("__ompmem_free")]] void free(void* block) noexcept;

INTERPOSED void* realloc(void* block, size_t size) noexcept {
  const size_t old_size = size_if_ours(block);
  if (old_size == 0) return next_realloc.get()(block, size);
  void* resized = ompmem_mode_realloc(block, size);
  if (resized || size == 0) return resized;
  if (!(resized = next_realloc.get()(nullptr, size))) return nullptr;
  memcpy(resized, block, size < old_size ? size : old_size);
  ompmem_mode_free(block);
  return resized;
}

INTERPOSED size_t malloc_usable_size(void* block) noexcept {
  const size_t size = size_if_ours(block);
  return size != 0 ? size : next_usable_size.get()(block);
}

void __ompmem_start_executable() {
  void* const visible_new = dlsym(RTLD_DEFAULT, "_Znwm");
  const bool own_new = module_of(visible_new).dli_fbase == module_of(__ompmem_free).dli_fbase;
  const bool free_is_ours = dlsym(RTLD_DEFAULT, "free") == reinterpret_cast<void*>(__ompmem_free);
  ompmem_mode_start(__ompmem_linked_mode, !free_is_ours ? Redirect::kFreeIsTaken
                                          : own_new     ? Redirect::kWithOwnNew
                                                        : Redirect::kReady);
}
}

// SUFFIX is what follows the block in the mangled name.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_DELETE(NAME, SYMBOL, PARAMETERS, ARGUMENTS, ...) \
  INTERPOSED void operator NAME PARAMETERS noexcept {           \
    static constinit Delete<__VA_ARGS__> form(SYMBOL);          \
    form ARGUMENTS;                                             \
  }
#define DEFINE_DELETES(SUFFIX, ...)                   \
  DEFINE_DELETE(delete, "_ZdlPv" SUFFIX, __VA_ARGS__) \
  DEFINE_DELETE(delete[], "_ZdaPv" SUFFIX, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

using Align = std::align_val_t;
using Nothrow = const std::nothrow_t&;

DEFINE_DELETES("", (void* p), (p), )
DEFINE_DELETES("m", (void* p, size_t n), (p, n), size_t)
DEFINE_DELETES("RKSt9nothrow_t", (void* p, Nothrow t), (p, t), Nothrow)
DEFINE_DELETES("St11align_val_t", (void* p, Align a), (p, a), Align)
DEFINE_DELETES("mSt11align_val_t", (void* p, size_t n, Align a), (p, n, a), size_t, Align)
DEFINE_DELETES("St11align_val_tRKSt9nothrow_t", (void* p, Align a, Nothrow t), (p, a, t), Align,
               Nothrow)
