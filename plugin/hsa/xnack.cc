#include "plugin/hsa/xnack.h"

#include <ompmem/plugin.h>

#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>

#include "libgomp/support/imports.h"

namespace ompmem::hsa {
namespace {

constexpr char kVariable[] = "HSA_XNACK";

constinit bool started_without_it = false;

bool is_set() {
  const char* value = secure_getenv(kVariable);
  return value && value[0] != '\0';
}

// The first place in the object's data for which `matches` holds, of those that start with `bytes`.
template <class Matches>
const char* find_in(const dl_phdr_info& object, std::string_view bytes, Matches matches) {
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0) continue;
    const auto* at = reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr);
    const char* const end = at + segment.p_filesz;
    for (; (at = static_cast<const char*>(memmem(at, end - at, bytes.data(), bytes.size()))); ++at)
      if (matches(std::string_view(at, end))) return at;
  }
  return nullptr;
}

std::optional<Elf64_Ehdr> code_object_header(std::string_view bytes) {
  Elf64_Ehdr header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  memcpy(&header, bytes.data(), sizeof header);
  return header.e_machine == EM_AMDGPU ? std::optional(header) : std::nullopt;
}

// Only a constructor that sets the variable has this warning. It then asks for 1, unless the code
// object's flags say that XNACK is off.
const char* value_wanted_by(const dl_phdr_info& object) {
  constexpr uint32_t kXnackBits = 0x300, kXnackOff = 0x200;
  bool has_image = false;
  Imports(object).for_each(
      [&](const Import& import) { has_image |= import.name == "GOMP_offload_register_ver"; });
  if (!has_image || !find_in(object, "HSA_XNACK=%s is incompatible", [](auto) { return true; }))
    return nullptr;
  std::optional<Elf64_Ehdr> header;
  find_in(object, ELFMAG,
          [&](auto bytes) { return (header = code_object_header(bytes)).has_value(); });
  if (!header) return nullptr;
  return (header->e_flags & kXnackBits) == kXnackOff ? "0" : "1";
}

}  // namespace

void set_xnack_for_images() {
  const auto visit = [](dl_phdr_info* object, size_t, void* wanted) {
    return int{(*static_cast<const char**>(wanted) = value_wanted_by(*object)) != nullptr};
  };
  const char* wanted = nullptr;
  if (!is_set() && dl_iterate_phdr(visit, &wanted)) setenv(kVariable, wanted, 1);
  started_without_it = !is_set();
}

}  // namespace ompmem::hsa

const char* GOMP_OFFLOAD_missed_setting() {
  using namespace ompmem::hsa;
  return started_without_it && is_set() ? kVariable : nullptr;
}
