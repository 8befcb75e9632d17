#include "libgomp/support/imports.h"

#include <sys/mman.h>
#include <unistd.h>

namespace ompmem {

Imports::Imports(const dl_phdr_info& object)
    : base_(object.dlpi_addr), segments_(object.dlpi_phdr, object.dlpi_phnum) {
  uintptr_t values[DT_NUM] = {};
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_DYNAMIC) continue;
    dynamic_ = reinterpret_cast<const Elf64_Dyn*>(base_ + segment.p_vaddr);
    for (const Elf64_Dyn* entry = dynamic_; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag < DT_NUM) values[entry->d_tag] = entry->d_un.d_val;
  }
  // The loader has added the base already, unless the section is read-only.
  const auto address = [&](int tag) { return values[tag] + (values[tag] < base_ ? base_ : 0); };
  const auto table = [&](int tag, int size_tag) {
    return std::span(reinterpret_cast<const Elf64_Rela*>(address(tag)),
                     values[size_tag] / sizeof(Elf64_Rela));
  };
  symbols_ = reinterpret_cast<const Elf64_Sym*>(address(DT_SYMTAB));
  names_ = reinterpret_cast<const char*>(address(DT_STRTAB));
  relocations_[0] = table(DT_RELA, DT_RELASZ);
  relocations_[1] = table(DT_JMPREL, DT_PLTRELSZ);
}

bool Imports::lies_in(const Elf64_Phdr& segment, uintptr_t address) const {
  return address - (base_ + segment.p_vaddr) < segment.p_memsz;
}

bool Imports::replace(const Import& import, void* function) const {
  const auto slot = reinterpret_cast<uintptr_t>(import.slot);
  const uintptr_t page_size = sysconf(_SC_PAGESIZE);
  const uintptr_t page = slot / page_size * page_size;
  bool is_data = false;
  bool is_sealed = false;
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && lies_in(segment, slot)) is_data = segment.p_flags & PF_W;
    // The loader seals each page whose last byte is in this segment.
    if (segment.p_type == PT_GNU_RELRO) is_sealed = lies_in(segment, page + page_size - 1);
  }
  const auto protect = [&](int access) {
    return !is_sealed || mprotect(reinterpret_cast<void*>(page), page_size, access) == 0;
  };
  if (!is_data || !protect(PROT_READ | PROT_WRITE)) return false;
  *import.slot = function;
  protect(PROT_READ);
  return true;
}

}  // namespace ompmem
