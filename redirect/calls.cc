// A module's own calls of the allocation functions, and so Fortran's allocate. What we cannot serve
// goes to the real function, which sets errno, or runs the new handler and throws.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <new>

#include "libgomp/support/bits.h"
#include "libgomp/support/imports.h"
#include "redirect/redirect.h"
#include "redirect/tracking.h"

namespace ompmem::redirect {

constinit Range redirected_module;

namespace {

using Align = std::align_val_t;
using Nothrow = const std::nothrow_t&;

// Set if other libraries reach a wrapper too, through the executable's stub.
constinit bool has_stub = false;

constinit Range libraries[kMostLibraries];
constinit std::atomic<size_t> library_count{0};

[[gnu::noinline]] bool is_in_library(const void* address) {
  for (size_t i = library_count; i-- > 0;)
    if (libraries[i].holds(address)) return true;
  return false;
}

[[gnu::always_inline]] inline bool is_served(const void* caller) {
  return !has_stub || redirected_module.holds(caller) || is_in_library(caller);
}

// Where the calls went that now reach this wrapper.
template <auto kWrapper>
constinit void* real_of = nullptr;

template <auto kWrapper, class... Arguments>
[[gnu::always_inline]] inline auto call_real(Arguments&&... arguments) {
  return reinterpret_cast<decltype(kWrapper)>(real_of<kWrapper>)(arguments...);
}

// A bad alignment is left for the real function to refuse.
[[gnu::always_inline]] inline void* try_allocate_for(const void* caller, size_t size,
                                                     size_t alignment, bool zeroed) {
  if (!is_for_us(size)) [[likely]]
    return nullptr;
  return is_power_of_two(alignment) && is_served(caller)
             ? ompmem_mode_alloc(size, alignment, zeroed, caller)
             : nullptr;
}

[[gnu::always_inline]] inline void* try_allocate(size_t size, size_t alignment = 1,
                                                 bool zeroed = false) {
  return try_allocate_for(__builtin_return_address(0), size, alignment, zeroed);
}

void* wrap_malloc(size_t size);

[[gnu::noinline]] void* malloc_slowly(size_t size, const void* caller) {
  if (void* block = try_allocate_for(caller, size, 1, false)) return block;
  return tracked_for(caller, size, 1, false, [=] { return call_real<wrap_malloc>(size); });
}

// Every way out is a jump, so it needs no frame.
void* wrap_malloc(size_t size) {
  const void* const caller = __builtin_return_address(0);
  if (is_for_us(size) && !has_stub) return ompmem_mode_alloc_or(size, caller, malloc_slowly);
  if (is_for_us(size) || is_tracked(size)) return malloc_slowly(size, caller);
  return call_real<wrap_malloc>(size);
}

void* wrap_calloc(size_t count, size_t size) {
  const size_t total = product_or_most(count, size);
  if (void* block = try_allocate(total, 1, true)) return block;
  return tracked(total, 1, true, [=] { return call_real<wrap_calloc>(count, size); });
}

void* wrap_realloc(void* old, size_t size);

[[gnu::always_inline]] inline void* resize(void* old, size_t size) {
  const void* const caller = __builtin_return_address(0);
  void* block = is_served(caller) ? try_adopt(old, size, caller) : nullptr;
  return block ? block : call_real<wrap_realloc>(old, size);
}

void* wrap_realloc(void* old, size_t size) { return resize(old, size); }

// Another allocator's reallocarray need not end in realloc.
void* wrap_reallocarray(void* old, size_t count, size_t size) {
  return resize(old, product_or_most(count, size));
}

void* wrap_aligned_alloc(size_t alignment, size_t size) {
  if (void* block = try_allocate(size, alignment)) return block;
  return tracked(size, alignment, false,
                 [=] { return call_real<wrap_aligned_alloc>(alignment, size); });
}

void* wrap_memalign(size_t alignment, size_t size) {
  if (void* block = try_allocate(size, alignment)) return block;
  return tracked(size, alignment, false, [=] { return call_real<wrap_memalign>(alignment, size); });
}

int wrap_posix_memalign(void** result, size_t alignment, size_t size) {
  void* block = alignment >= sizeof(void*) ? try_allocate(size, alignment) : nullptr;
  if (!block)
    return tracked(result, size, alignment,
                   [=] { return call_real<wrap_posix_memalign>(result, alignment, size); });
  *result = block;
  return 0;
}

size_t alignment_in() { return 1; }
size_t alignment_in(Nothrow) { return 1; }
size_t alignment_in(Align align) { return static_cast<size_t>(align); }
size_t alignment_in(Align align, Nothrow) { return static_cast<size_t>(align); }

enum Form { kSingle, kArray };

template <Form kForm, class... Arguments>
void* wrap_new(size_t size, Arguments... arguments) {
  void* block = try_allocate(size, alignment_in(arguments...));
  return block ? block : call_real<wrap_new<kForm, Arguments...>>(size, arguments...);
}

struct Wrapper {
  const char* name;
  void* (*address)();
  void** real;
  const char* calls;  // Of an operator new: the form that the stock one is built on, if any.
};

template <auto kWrapper>
constexpr Wrapper wrapper(const char* name, const char* calls = nullptr) {
  return {name, [] { return reinterpret_cast<void*>(kWrapper); }, &real_of<kWrapper>, calls};
}

constexpr Wrapper kWrappers[] = {
    wrapper<wrap_malloc>("malloc"),
    wrapper<wrap_calloc>("calloc"),
    wrapper<wrap_realloc>("realloc"),
    wrapper<wrap_reallocarray>("reallocarray"),
    wrapper<wrap_aligned_alloc>("aligned_alloc"),
    wrapper<wrap_memalign>("memalign"),
    wrapper<wrap_posix_memalign>("posix_memalign"),
    wrapper<wrap_new<kSingle>>("_Znwm"),
    wrapper<wrap_new<kArray>>("_Znam", "_Znwm"),
    wrapper<wrap_new<kSingle, Nothrow>>("_ZnwmRKSt9nothrow_t", "_Znwm"),
    wrapper<wrap_new<kArray, Nothrow>>("_ZnamRKSt9nothrow_t", "_Znam"),
    wrapper<wrap_new<kSingle, Align>>("_ZnwmSt11align_val_t"),
    wrapper<wrap_new<kArray, Align>>("_ZnamSt11align_val_t", "_ZnwmSt11align_val_t"),
    wrapper<wrap_new<kSingle, Align, Nothrow>>("_ZnwmSt11align_val_tRKSt9nothrow_t",
                                               "_ZnwmSt11align_val_t"),
    wrapper<wrap_new<kArray, Align, Nothrow>>("_ZnamSt11align_val_tRKSt9nothrow_t",
                                              "_ZnamSt11align_val_t"),
};

const Wrapper* wrapper_of(const char* name) {
  for (const Wrapper& candidate : kWrappers)
    if (name[0] == candidate.name[0] && strcmp(name, candidate.name) == 0) return &candidate;
  return nullptr;
}

bool is_new(const char* name) { return starts_with(name, "_Zn"); }

// A library that was loaded privately may have brought the C++ library with it.
constinit void* private_scope = nullptr;

void* first_definition_of(const char* name) {
  void* const function = look_up(RTLD_DEFAULT, name);
  return function || !private_scope ? function : look_up(private_scope, name);
}

void* definition_of(const char* name) {
  void* const function = first_definition_of(name);
  return is_stub(function) ? look_up(RTLD_NEXT, name) : function;
}

// The C++ library's, or that of a whole allocator, which brings its own malloc. A program that
// replaces one form has replaced those that are built on it.
bool is_stock_new(const char* name) {
  for (; name; name = wrapper_of(name)->calls) {
    void* const function = definition_of(name);
    const char* const file = file_name_of(module_at(function));
    if (!starts_with(file, "libstdc++") && !starts_with(file, "libc++") &&
        !in_same_module(function, definition_of("malloc")))
      return false;
  }
  return true;
}

// What the module's pointer leads to without us. The loader may not have filled it in yet.
void* real_function(const char* name) {
  void* const function = first_definition_of(name);
  if (!redirected_module.holds(function) || !is_stub(function)) return function;
#ifdef OMPMEM_PRELOADED
  if (strcmp(name, "realloc") == 0) return reinterpret_cast<void*>(__ompmem_realloc);
#endif
  return look_up(RTLD_NEXT, name);
}

void redirect_imports(const dl_phdr_info& module, bool with_new) {
  const Imports imports(module);
  const auto redirect = [&](const Import& import) {
    const Wrapper* const it = wrapper_of(import.name.data());
    if (!it || (is_new(it->name) && !(with_new && is_stock_new(it->name)))) return;
    if (import.is_shared) {
      has_stub = true;
      // Pointers to the stub must stay equal to those in the code. It leads to another slot.
      if (*import.slot == look_up(RTLD_DEFAULT, it->name)) return;
    }
    if (!*it->real && !(*it->real = real_function(it->name))) return;
    if (!imports.replace(import, it->address()))
      dprintf(STDERR_FILENO,
              "ompmem: %s in %s leaves allocations as they are, since a pointer to that "
              "function cannot be written; compile all of it with -fPIC\n",
              it->name, *module.dlpi_name ? module.dlpi_name : program_invocation_short_name);
  };
  imports.for_each(redirect);
  // A library with a static C++ library calls its own operators through pointers too, and the
  // loader may aim those at the shared one.
  if (module.dlpi_phdr != executable().dlpi_phdr)
    imports.for_each_own([&](const Import& own) {
      if (is_new(own.name.data())) redirect(own);
    });
}

}  // namespace

bool is_allocation_function(const char* name) { return wrapper_of(name) != nullptr; }

void redirect_calls(const dl_phdr_info& module, bool with_new) {
  redirected_module = range_of(module);
  real_of<wrap_realloc> = real_function("realloc");
  redirect_imports(module, with_new);
}

bool redirect_library_calls(const dl_phdr_info& library, bool with_new) {
  const Range range = range_of(library);
  if (is_in_library(reinterpret_cast<void*>(range.begin))) return true;
  if (library_count == kMostLibraries) return false;
  // The handle is never closed, so that the range and the real functions stay.
  private_scope = dlopen(library.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
  libraries[library_count] = range;
  ++library_count;
  redirect_imports(library, with_new);
  return true;
}

void redirect_own_calls() {
  if (redirected_module.end == 0) redirect_calls(module_at(&redirected_module));
}

}  // namespace ompmem::redirect
