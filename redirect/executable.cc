// The executable's delete and its start.
#include <cstdlib>
#include <new>

#include "redirect/next.h"
#include "redirect/redirect.h"

using namespace ompmem::redirect;
using ompmem::openmp::Redirect;

using Align = std::align_val_t;
using Nothrow = const std::nothrow_t&;

namespace {

constinit Next<void*(size_t)> next_malloc("malloc");

// libstdc++'s delete ends in free(), by way of any that the program has replaced, so it gets every
// block. One that belongs to a whole allocator, such as jemalloc's, must not get ours.
// Without a shared C++ library, Stock does what that one's operator would.
template <const char* kSymbol, class Stock, class... Arguments>
class Delete {
 public:
  static void call(void* block, Arguments... arguments) {
    Bypass<redirect>::call(block, arguments...);
  }

 private:
  using Function = void(void*, Arguments...);

  static void redirect(void* block, Arguments... arguments) {
    static constinit Next<Function> next_delete(kSymbol);
    Function* const next = next_delete.get();
    if (!next) return Stock::call(block, arguments...);
    if (any_block_is_ours() && bypasses_free(next) &&
        ompmem_mode_free(block, __builtin_return_address(0)))
      return;
    Bypass<redirect>::if_off_go_to(next);
    next(block, arguments...);
  }

  static bool bypasses_free(Function* next) {
    static constinit std::atomic<int> bypasses{-1};
    if (bypasses.load(std::memory_order_relaxed) < 0)
      bypasses = in_same_module(next, next_malloc.get());
    return bypasses.load(std::memory_order_relaxed) != 0;
  }
};

template <class Function>
bool is_exported_as(const char* name, Function* function) {
  return look_up(RTLD_DEFAULT, name) == reinterpret_cast<void*>(function);
}

Redirect readiness() {
  if (!is_exported_as("free", __ompmem_free) || !is_exported_as("realloc", __ompmem_realloc) ||
      !executable_exports("malloc_usable_size") || executable_exports("malloc"))
    return Redirect::kFreeIsTaken;
  return executable_exports("_Znwm") ? Redirect::kWithOwnNew : Redirect::kReady;
}

// Before any library's constructor.
[[gnu::used, gnu::section(".preinit_array")]] void (*const first_of_all)() = find_next_frees;

}  // namespace

extern "C" {

extern const ompmem::openmp::Mode __ompmem_linked_mode;

void __ompmem_start_executable() {
  redirect_own_calls();
  const Redirect redirect = readiness();
  ompmem_mode_start(__ompmem_linked_mode, redirect);
  if (redirect == Redirect::kFreeIsTaken) return;
  ompmem_mode_start_tracking(__ompmem_linked_mode);
  if (__ompmem_linked_mode == ompmem::openmp::Mode::kUnified) redirect_named_libraries(true);
}

// glibc's start files call this hook for profilers from every module, before its constructors.
INTERPOSED void __gmon_start__() { redirect_if_named(module_at(__builtin_return_address(0))); }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_DELETE(NAME, SYMBOL, PARAMETERS, ARGUMENTS, OTHERWISE, ...) \
  INTERPOSED void operator NAME PARAMETERS noexcept {                      \
    static constexpr char kSymbol[] = SYMBOL;                              \
    struct Stock {                                                         \
      static void call PARAMETERS { OTHERWISE; }                           \
    };                                                                     \
    Delete<kSymbol, Stock __VA_OPT__(, ) __VA_ARGS__>::call ARGUMENTS;     \
  }
// SUFFIX is what follows the block in the mangled name. BASIC are the arguments of the basic form.
#define DEFINE_BASIC_DELETES(SUFFIX, PARAMETERS, BASIC, ...)                      \
  DEFINE_DELETE(delete, "_ZdlPv" SUFFIX, PARAMETERS, BASIC, free(p), __VA_ARGS__) \
  DEFINE_DELETE(delete[], "_ZdaPv" SUFFIX, PARAMETERS, BASIC, ::operator delete BASIC, __VA_ARGS__)
#define DEFINE_DELETES(SUFFIX, PARAMETERS, ARGUMENTS, BASIC, ...)                            \
  DEFINE_DELETE(delete, "_ZdlPv" SUFFIX, PARAMETERS, ARGUMENTS, ::operator delete BASIC,     \
                __VA_ARGS__)                                                                 \
  DEFINE_DELETE(delete[], "_ZdaPv" SUFFIX, PARAMETERS, ARGUMENTS, ::operator delete[] BASIC, \
                __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC diagnostic ignored "-Wunused-parameter"
DEFINE_BASIC_DELETES("", (void* p), (p), )
DEFINE_DELETES("m", (void* p, size_t n), (p, n), (p), size_t)
DEFINE_DELETES("RKSt9nothrow_t", (void* p, Nothrow t), (p, t), (p), Nothrow)
DEFINE_BASIC_DELETES("St11align_val_t", (void* p, Align a), (p, a), Align)
DEFINE_DELETES("mSt11align_val_t", (void* p, size_t n, Align a), (p, n, a), (p, a), size_t, Align)
DEFINE_DELETES("St11align_val_tRKSt9nothrow_t", (void* p, Align a, Nothrow t), (p, a, t), (p, a),
               Align, Nothrow)
