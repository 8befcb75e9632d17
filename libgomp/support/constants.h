#pragma once

#include <link.h>

#include <cstring>
#include <span>

namespace ompmem {

// Whether the shared object that defines the function has that C string among its constants.
inline bool has_constant(const void* function, const char* text) {
  Dl_info object{};
  if (!dladdr(function, &object)) return false;
  const auto* image = static_cast<const char*>(object.dli_fbase);
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(image);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(image + header->e_phoff);
  for (const ElfW(Phdr) & segment : std::span(segments, header->e_phnum))
    if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R &&
        memmem(image + segment.p_vaddr, segment.p_filesz, text, strlen(text) + 1))
      return true;
  return false;
}

}  // namespace ompmem
