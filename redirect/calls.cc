// A module's own calls of the allocation functions, and so Fortran's allocate. What we cannot serve
// goes to the real function, which sets errno, or runs the new handler and throws.
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <new>

#include "libgomp/support/imports.h"
#include "redirect/redirect.h"

namespace ompmem::redirect {

constinit Range redirected_module;

namespace {

using Align = std::align_val_t;
using Nothrow = const std::nothrow_t&;

// Narrowed to the module if libraries reach a wrapper too, through a stub.
constinit Range served_callers{0, UINTPTR_MAX};

// Where the calls went that now reach this wrapper.
template <auto kWrapper>
constinit void* real_of = nullptr;

template <auto kWrapper, class... Arguments>
[[gnu::always_inline]] inline auto call_real(Arguments&&... arguments) {
  return reinterpret_cast<decltype(kWrapper)>(real_of<kWrapper>)(arguments...);
}

// A bad alignment is left for the real function to refuse.
[[gnu::always_inline]] inline void* try_allocate(size_t size, size_t alignment = 1,
                                                 bool zeroed = false) {
  if (!is_for_us(size)) [[likely]]
    return nullptr;
  const void* const caller = __builtin_return_address(0);
  return std::has_single_bit(alignment) && served_callers.holds(caller)
             ? ompmem_mode_alloc(size, alignment, zeroed, caller)
             : nullptr;
}

size_t product_or_most(size_t count, size_t size) {
  size_t total = 0;
  return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

void* wrap_malloc(size_t size) {
  void* block = try_allocate(size);
  return block ? block : call_real<wrap_malloc>(size);
}

void* wrap_calloc(size_t count, size_t size) {
  void* block = try_allocate(product_or_most(count, size), 1, true);
  return block ? block : call_real<wrap_calloc>(count, size);
}

void* wrap_realloc(void* old, size_t size);

[[gnu::always_inline]] inline void* resize(void* old, size_t size) {
  const void* const caller = __builtin_return_address(0);
  void* block = served_callers.holds(caller) ? try_adopt(old, size, caller) : nullptr;
  return block ? block : call_real<wrap_realloc>(old, size);
}

void* wrap_realloc(void* old, size_t size) { return resize(old, size); }

// Another allocator's reallocarray need not end in realloc.
void* wrap_reallocarray(void* old, size_t count, size_t size) {
  return resize(old, product_or_most(count, size));
}

void* wrap_aligned_alloc(size_t alignment, size_t size) {
  void* block = try_allocate(size, alignment);
  return block ? block : call_real<wrap_aligned_alloc>(alignment, size);
}

void* wrap_memalign(size_t alignment, size_t size) {
  void* block = try_allocate(size, alignment);
  return block ? block : call_real<wrap_memalign>(alignment, size);
}

int wrap_posix_memalign(void** result, size_t alignment, size_t size) {
  void* block = alignment >= sizeof(void*) ? try_allocate(size, alignment) : nullptr;
  if (!block) return call_real<wrap_posix_memalign>(result, alignment, size);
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

void* definition_of(const char* name) {
  void* const function = look_up(RTLD_DEFAULT, name);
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
  void* const function = look_up(RTLD_DEFAULT, name);
  if (!redirected_module.holds(function) || !is_stub(function)) return function;
#ifdef OMPMEM_PRELOADED
  if (strcmp(name, "realloc") == 0) return reinterpret_cast<void*>(__ompmem_realloc);
#endif
  return look_up(RTLD_NEXT, name);
}

// A library with a static C++ library calls its own operators through pointers too, and the loader
// may aim those at the shared one. Imports leaves them out.
template <class Visitor>
void for_each_own_new(const dl_phdr_info& module, Visitor visit) {
  const uintptr_t base = module.dlpi_addr;
  uintptr_t values[DT_NUM] = {};
  for (size_t i = 0; i < module.dlpi_phnum; ++i) {
    if (module.dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    for (auto* entry = reinterpret_cast<const Elf64_Dyn*>(base + module.dlpi_phdr[i].p_vaddr);
         entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag < DT_NUM) values[entry->d_tag] = entry->d_un.d_val;
  }
  const auto address = [&](int tag) { return values[tag] + (values[tag] < base ? base : 0); };
  const auto* const symbols = reinterpret_cast<const Elf64_Sym*>(address(DT_SYMTAB));
  const auto visit_table = [&](int tag, int size_tag) {
    const auto* const table = reinterpret_cast<const Elf64_Rela*>(address(tag));
    for (size_t i = 0; i < values[size_tag] / sizeof *table; ++i) {
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(table[i].r_info)];
      const char* const name = reinterpret_cast<const char*>(address(DT_STRTAB)) + symbol.st_name;
      if (symbol.st_shndx != SHN_UNDEF && is_new(name))
        visit(Import{name, reinterpret_cast<void**>(base + table[i].r_offset), false});
    }
  };
  visit_table(DT_RELA, DT_RELASZ);
  visit_table(DT_JMPREL, DT_PLTRELSZ);
}

}  // namespace

bool is_allocation_function(const char* name) { return wrapper_of(name) != nullptr; }

size_t redirect_calls(const dl_phdr_info& module, bool with_new) {
  redirected_module = range_of(module);
  real_of<wrap_realloc> = real_function("realloc");
  const Imports imports(module);
  size_t count = 0;
  const auto redirect = [&](const Import& import) {
    const Wrapper* const it = wrapper_of(import.name.data());
    if (!it || (is_new(it->name) && !(with_new && is_stock_new(it->name)))) return;
    if (import.is_shared) {
      served_callers = redirected_module;
      // Pointers to the stub must stay equal to those in the code. It leads to another slot.
      if (*import.slot == look_up(RTLD_DEFAULT, it->name)) return;
    }
    *it->real = real_function(it->name);
    if (!*it->real) return;
    if (imports.replace(import, it->address()))
      ++count;
    else
      dprintf(STDERR_FILENO,
              "ompmem: %s in %s leaves allocations as they are, since a pointer to that "
              "function cannot be written; compile all of it with -fPIC\n",
              it->name, *module.dlpi_name ? module.dlpi_name : program_invocation_short_name);
  };
  imports.for_each(redirect);
  if (module.dlpi_phdr != executable().dlpi_phdr) for_each_own_new(module, redirect);
  return count;
}

void redirect_own_calls() {
  if (redirected_module.end == 0) redirect_calls(module_at(&redirected_module));
}

}  // namespace ompmem::redirect
