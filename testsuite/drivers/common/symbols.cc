#include "testsuite/drivers/common/symbols.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <set>
#include <span>

namespace sim {
namespace {

class MappedFile {
 public:
  explicit MappedFile(const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    struct stat status {};
    if (fstat(file, &status) == 0) {
      void* view = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
      if (view != MAP_FAILED) bytes_ = {static_cast<char*>(view), size_t(status.st_size)};
    }
    close(file);
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  }

  // Empty unless the whole array lies in the file.
  template <class T>
  std::span<const T> array(size_t offset, size_t count) const {
    if (offset > bytes_.size() || count > (bytes_.size() - offset) / sizeof(T)) return {};
    return {reinterpret_cast<const T*>(bytes_.data() + offset), count};
  }

 private:
  std::span<char> bytes_;
};

struct Search {
  std::string_view name;
  std::set<uintptr_t> addresses;
};

int search_object(dl_phdr_info* object, size_t /*size*/, void* data) {
  Search& search = *static_cast<Search*>(data);
  const MappedFile file(*object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe");
  const auto header = file.array<Elf64_Ehdr>(0, 1);
  if (header.empty()) return 0;

  const auto sections = file.array<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB || table.sh_link >= sections.size()) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    const auto names = file.array<char>(strings.sh_offset, strings.sh_size);
    for (const Elf64_Sym& symbol :
         file.array<Elf64_Sym>(table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
          symbol.st_name < names.size() && search.name == &names[symbol.st_name])
        search.addresses.insert(object->dlpi_addr + symbol.st_value);
    }
  }
  return 0;
}

}  // namespace

void* find_local_function(std::string_view name) {
  Search search{name, {}};
  dl_iterate_phdr(search_object, &search);
  return search.addresses.size() == 1 ? reinterpret_cast<void*>(*search.addresses.begin())
                                      : nullptr;
}

}  // namespace sim
