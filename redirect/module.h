// The executable, or one shared library, in memory.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <cstring>

namespace ompmem::redirect {

struct Range {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - begin < end - begin;
  }
};

inline Range range_of(const dl_phdr_info& module) {
  Range range{UINTPTR_MAX, 0};
  for (size_t i = 0; i < module.dlpi_phnum; ++i) {
    const Elf64_Phdr& segment = module.dlpi_phdr[i];
    if (segment.p_type != PT_LOAD) continue;
    const uintptr_t begin = module.dlpi_addr + segment.p_vaddr;
    if (begin < range.begin) range.begin = begin;
    if (begin + segment.p_memsz > range.end) range.end = begin + segment.p_memsz;
  }
  return range;
}

// The first that passes the test, in the order of loading; else one without segments.
template <class Test>
dl_phdr_info find_module(Test test) {
  struct Search {
    Test& test;
    dl_phdr_info found;
  } search{test, {}};
  const auto visit = [](dl_phdr_info* module, size_t, void* data) {
    auto& it = *static_cast<Search*>(data);
    if (!it.test(*module)) return 0;
    it.found = *module;
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

inline dl_phdr_info executable() {
  return find_module([](const dl_phdr_info&) { return true; });
}

inline dl_phdr_info module_at(const void* address) {
  return find_module([&](const dl_phdr_info& module) { return range_of(module).holds(address); });
}

template <class One, class Other>
bool in_same_module(One* one, Other* other) {
  const dl_phdr_info module = module_at(reinterpret_cast<const void*>(one));
  return module.dlpi_phdr && range_of(module).holds(reinterpret_cast<const void*>(other));
}

inline bool is_in_executable(const void* address) { return range_of(executable()).holds(address); }

// An executable that is not a PIE has a stub for each imported function whose address it takes.
// Lookups find the stub, so the libraries' calls go through the executable's pointer too.
inline bool is_stub(void* function) {
  Dl_info module{};
  void* symbol = nullptr;
  return is_in_executable(function) && dladdr1(function, &module, &symbol, RTLD_DL_SYMENT) &&
         symbol && static_cast<const Elf64_Sym*>(symbol)->st_shndx == SHN_UNDEF;
}

// Null if there is none. The program must not find our error in dlerror().
inline void* look_up(void* handle, const char* name) {
  void* const found = dlsym(handle, name);
  if (!found) dlerror();
  return found;
}

inline bool executable_exports(const char* name) {
  void* const function = look_up(RTLD_DEFAULT, name);
  return is_in_executable(function) && !is_stub(function);
}

// std::string_view may call into the C++ library, which a user's program need not have.
inline bool starts_with(const char* text, const char* prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

inline const char* file_name_of(const dl_phdr_info& module) {
  return module.dlpi_name ? basename(module.dlpi_name) : "";
}

}  // namespace ompmem::redirect
