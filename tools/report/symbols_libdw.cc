// Files are opened here and handed to libdw. Only libdwfl asks debuginfod servers, and it is
// unused.
#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "tools/report/range_map.h"
#include "tools/report/symbols.h"

namespace ompmem::tools {
namespace {

std::string demangled(const char* name) {
  if (name == nullptr) return {};
  if (!std::string_view(name).starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&free)> text(
      abi::__cxa_demangle(name, nullptr, nullptr, nullptr), free);
  return text ? text.get() : name;
}

// Compilers number local statics after a dot, and a copy of a library's variable has a version.
std::string variable_name(std::string_view symbol) {
  const std::string name(symbol.substr(0, symbol.find_first_of(".@", 1)));
  if (name == "__BLNK__") return "common //";
  constexpr std::string_view kInModule = "_MOD_";
  if (const size_t at = name.find(kInModule, 2); name.starts_with("__") && at != std::string::npos)
    return name.substr(2, at - 2) + "::" + name.substr(at + kInModule.size());
  return demangled(name.c_str());
}

// Code that users call but did not write: the compiler's, the system's and ompmem's headers.
bool is_library_header(std::string_view path) {
  for (const char* part : {"/include/c++/", "/lib/gcc/", "/include/ompmem.", "/include/ompmem-"})
    if (path.find(part) != std::string_view::npos) return true;
  return path.starts_with("/usr/include/") || path.starts_with("/usr/local/include/");
}

const char* text_attribute(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

Dwarf_Word number_attribute(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

std::string function_name(Dwarf_Die* die) {
  const char* symbol = text_attribute(die, DW_AT_linkage_name);
  const bool is_cxx = symbol != nullptr && std::string_view(symbol).starts_with("_Z");
  return demangled(is_cxx ? symbol : text_attribute(die, DW_AT_name));
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

template <class Test>
std::vector<Dwarf_Die> descendants_where(Dwarf_Die root, Test test) {
  std::vector<Dwarf_Die> found;
  for (std::vector<Dwarf_Die> pending = {root}; !pending.empty();) {
    Dwarf_Die die = pending.back();
    pending.pop_back();
    if (test(&die)) found.push_back(die);
    for (const Dwarf_Die& child : children_of(die)) pending.push_back(child);
  }
  return found;
}

// From an address to the first of these whose code holds it.
RangeMap<Dwarf_Die> by_address(std::vector<Dwarf_Die> dies) {
  RangeMap<Dwarf_Die> map;
  for (; !dies.empty(); dies.pop_back()) {
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&dies.back(), at, &base, &begin, &end)) > 0;)
      map.cover(begin, end, dies.back());
  }
  return map;
}

// Each index is made at its first use, so that no question looks through a whole unit or table.
class ElfFile {
 public:
  // The path comes from a trace, and may by now name anything.
  explicit ElfFile(const std::string& path) {
    struct stat status;
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return;
    elf_version(EV_CURRENT);
    elf_.reset(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr));
    if (elf_ && elf_cntl(elf_.get(), ELF_C_FDREAD) != 0) elf_.reset();
    if (elf_) dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    close(descriptor);
  }

  bool is_open() const { return elf_ != nullptr; }
  bool has_lines() const { return dwarf_ != nullptr; }

  std::string build_id() const {
    const void* bytes = nullptr;
    const ssize_t size = elf_ ? dwelf_elf_gnu_build_id(elf_.get(), &bytes) : 0;
    return size > 0 ? std::string(static_cast<const char*>(bytes), size) : std::string();
  }

  const char* debug_link() const {
    GElf_Word checksum = 0;
    return dwelf_elf_gnu_debuglink(elf_.get(), &checksum);
  }

  SourceLine look_up(uint64_t address) {
    SourceLine place;
    if (const std::optional<Dwarf_Die> unit = unit_at(address)) place = look_up_in(*unit, address);
    if (place.function.empty()) place.function = symbol_at(address);
    return place;
  }

  Variable variable_at(uint64_t address) {
    if (!objects_) objects_ = read_objects();
    const auto after = objects_->upper_bound(address);
    if (after == objects_->begin()) return {};
    auto& [start, object] = *std::prev(after);
    if (address - start >= object.size) return {};
    if (object.name.empty()) object.name = common_block(object.symbol);
    if (object.name.empty()) object.name = variable_name(object.symbol);
    return {object.name, start};
  }

 private:
  struct Object {
    uint64_t size = 0;
    std::string_view symbol;
    std::string name;  // Once it has been asked for.
  };

  std::map<uint64_t, Object> read_objects() const {
    std::map<uint64_t, Object> objects;
    for_each_symbol([&](const GElf_Sym& symbol, const char* name) {
      if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size != 0 &&
          symbol.st_size > objects[symbol.st_value].size)
        objects[symbol.st_value] = {symbol.st_size, name, {}};
    });
    return objects;
  }

  std::vector<Dwarf_Die> units() const {
    std::vector<Dwarf_Die> all;
    Dwarf_Die unit;
    for (Dwarf_CU* next = nullptr;
         dwarf_get_units(dwarf_.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;)
      all.push_back(unit);
    return all;
  }

  std::set<std::string> read_common_blocks() const {
    std::set<std::string> names;
    const auto is_one = [](Dwarf_Die* die) { return dwarf_tag(die) == DW_TAG_common_block; };
    for (const Dwarf_Die& unit : units())
      for (Dwarf_Die& die : descendants_where(unit, is_one))
        if (const char* name = text_attribute(&die, DW_AT_name)) names.insert(name);
    return names;
  }

  // Only the debugging information tells a common block from a C variable that ends in '_'.
  std::string common_block(std::string_view symbol) {
    if (!dwarf_ || !symbol.ends_with('_') || symbol.starts_with('_')) return {};
    if (!common_blocks_) common_blocks_ = read_common_blocks();
    const std::string name(symbol.substr(0, symbol.size() - 1));
    return common_blocks_->contains(name) ? "common /" + name + '/' : std::string();
  }

  // Not every compiler writes the index that dwarf_addrdie needs.
  std::optional<Dwarf_Die> unit_at(uint64_t address) {
    if (!dwarf_) return std::nullopt;
    if (Dwarf_Die unit; dwarf_addrdie(dwarf_.get(), address, &unit) != nullptr) return unit;
    if (!units_) units_ = by_address(units());
    return units_->at(address);
  }

  // A unit's functions count at any depth: outlined regions and contained procedures lie outside
  // their parents' code.
  std::optional<Dwarf_Die> scope_at(Dwarf_Die outer, bool is_unit, uint64_t address) {
    const auto is_function = [](Dwarf_Die* die) { return dwarf_tag(die) == DW_TAG_subprogram; };
    const auto [entry, is_new] = scopes_.try_emplace(outer.addr);
    if (is_new)
      entry->second =
          by_address(is_unit ? descendants_where(outer, is_function) : children_of(outer));
    return entry->second.at(address);
  }

  // The function with that address, and then those that were inlined into it there.
  std::vector<Dwarf_Die> frames_at(Dwarf_Die unit, uint64_t address) {
    std::vector<Dwarf_Die> frames;
    for (std::optional<Dwarf_Die> scope = scope_at(unit, true, address); scope;
         scope = scope_at(*scope, false, address))
      if (dwarf_tag(&*scope) != DW_TAG_lexical_block) frames.push_back(*scope);
    return frames;
  }

  // The innermost frame in the user's own files, or else the outermost.
  SourceLine look_up_in(Dwarf_Die unit, uint64_t address) {
    SourceLine place;
    if (Dwarf_Line* row = dwarf_getsrc_die(&unit, address)) {
      if (const char* file = dwarf_linesrc(row, nullptr, nullptr)) place.file = file;
      dwarf_lineno(row, &place.line);
    }
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&unit, &files, nullptr);
    std::vector<Dwarf_Die> frames = frames_at(unit, address);
    for (; frames.size() > 1 && is_library_header(place.file); frames.pop_back()) {
      const char* file =
          dwarf_filesrc(files, number_attribute(&frames.back(), DW_AT_call_file), nullptr, nullptr);
      if (file == nullptr) break;
      place.file = file;
      place.line = static_cast<int>(number_attribute(&frames.back(), DW_AT_call_line));
    }
    if (!frames.empty()) place.function = function_name(&frames.back());
    return place;
  }

  // Of symbols that overlap, the first counts.
  RangeMap<const char*> read_functions() const {
    std::vector<std::pair<GElf_Sym, const char*>> symbols;
    for_each_symbol([&](const GElf_Sym& symbol, const char* name) {
      if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) symbols.emplace_back(symbol, name);
    });
    RangeMap<const char*> functions;
    for (; !symbols.empty(); symbols.pop_back()) {
      const auto& [symbol, name] = symbols.back();
      functions.cover(symbol.st_value, capped_sum(symbol.st_value, symbol.st_size), name);
    }
    return functions;
  }

  std::string symbol_at(uint64_t address) {
    if (!functions_) functions_ = read_functions();
    return demangled(functions_->at(address).value_or(nullptr));
  }

  void for_each_symbol(const std::function<void(const GElf_Sym&, const char*)>& visit) const {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) == nullptr ||
          (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        continue;
      Elf_Data* table = elf_getdata(section, nullptr);
      GElf_Sym symbol;
      for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index)
        if (const char* name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name))
          visit(symbol, name);
    }
  }

  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
  std::optional<RangeMap<Dwarf_Die>> units_;
  std::map<const void*, RangeMap<Dwarf_Die>> scopes_;  // By the entry that they are in.
  std::optional<RangeMap<const char*>> functions_;
  std::optional<std::set<std::string>> common_blocks_;
  std::optional<std::map<uint64_t, Object>> objects_;
};

// Where packages and `objcopy --add-gnu-debuglink` leave debugging information.
std::vector<std::string> debug_paths(const Module& module, const ElfFile& binary) {
  std::string by_id = "/usr/lib/debug/.build-id/";
  for (size_t index = 0; index < module.build_id.size(); ++index) {
    char digits[4];
    snprintf(digits, sizeof digits, index == 0 ? "%02x/" : "%02x",
             static_cast<unsigned char>(module.build_id[index]));
    by_id += digits;
  }
  std::vector<std::string> paths = {by_id + ".debug"};
  if (const char* link = binary.is_open() ? binary.debug_link() : nullptr)
    for (const char* directory : {"", ".debug/"})
      paths.push_back(module.path.substr(0, module.path.rfind('/') + 1) + directory + link);
  return paths;
}

Symbols symbols_in(const std::shared_ptr<ElfFile>& file, const char* problem) {
  return {[file](uint64_t address) { return file->look_up(address); },
          [file](uint64_t address) { return file->variable_at(address); }, problem};
}

}  // namespace

Symbols load_symbols(const Module& module) {
  const auto binary = std::make_shared<ElfFile>(module.path);
  const bool is_same = binary->is_open() && binary->build_id() == module.build_id;
  if (is_same && binary->has_lines())
    return symbols_in(binary, module.build_id.empty()
                                  ? "has no build id, so its lines are wrong if it has been rebuilt"
                                  : "");
  if (!module.build_id.empty()) {
    for (const std::string& path : debug_paths(module, *binary)) {
      const auto file = std::make_shared<ElfFile>(path);
      if (file->has_lines() && file->build_id() == module.build_id) return symbols_in(file, "");
    }
  }
  if (is_same) return symbols_in(binary, "has no line numbers; compile it with -g");
  return {nullptr, nullptr,
          binary->is_open()
              ? "has changed since the trace was made, so its sites are shown as offsets"
              : "is missing or unreadable, so its sites are shown as offsets"};
}

Symbols load_current_symbols(const std::string& path) {
  return load_symbols({path, ElfFile(path).build_id()});
}

}  // namespace ompmem::tools
