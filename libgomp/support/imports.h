// The pointers through which a loaded object reaches other modules' functions.
// This is linked into users' C programs too, so it must not call the C++ library.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace ompmem {

struct Import {
  std::string_view name;
  void** slot;
  // The executable is not position-independent and takes the function's address, so every library
  // gets its stub for that function, and calls through this slot too.
  bool is_shared;
};

class Imports {
 public:
  explicit Imports(const dl_phdr_info& object);

  template <class Visitor>
  void for_each(Visitor visit) const {
    for_each_pointer(false, visit);
  }

  // The pointers through which it reaches what it defines itself, since another may come first.
  template <class Visitor>
  void for_each_own(Visitor visit) const {
    for_each_pointer(true, visit);
  }

  // The file names of the libraries that the object needs.
  template <class Visitor>
  void for_each_needed(Visitor visit) const {
    for (const Elf64_Dyn* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == DT_NEEDED) visit(names_ + entry->d_un.d_val);
  }

  // False if the slot cannot be written. The loader must have finished with the object.
  bool replace(const Import& import, void* function) const;

 private:
  template <class Visitor>
  void for_each_pointer(bool is_own, Visitor visit) const {
    for (const std::span<const Elf64_Rela> table : relocations_)
      for (const Elf64_Rela& relocation : table) {
        const Elf64_Sym& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
        if (symbol.st_name != 0 && (symbol.st_shndx != SHN_UNDEF) == is_own &&
            relocation.r_addend == 0)
          visit(Import{names_ + symbol.st_name,
                       reinterpret_cast<void**>(base_ + relocation.r_offset),
                       !is_own && symbol.st_value != 0});
      }
  }

  bool lies_in(const Elf64_Phdr& segment, uintptr_t address) const;

  uintptr_t base_ = 0;
  std::span<const Elf64_Phdr> segments_;
  std::span<const Elf64_Rela> relocations_[2];
  const Elf64_Sym* symbols_ = nullptr;
  const char* names_ = nullptr;
  const Elf64_Dyn* dynamic_ = nullptr;
};

}  // namespace ompmem
