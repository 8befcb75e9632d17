#include "tools/run/program.h"

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>

namespace ompmem::tools {
namespace {

namespace fs = std::filesystem;

bool is_executable(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

class File {
 public:
  explicit File(const fs::path& path) : stream_(path, std::ios::binary) {}

  template <class Record>
  std::optional<Record> read(uint64_t offset) {
    Record record{};
    if (!seek(offset).read(reinterpret_cast<char*>(&record), sizeof record)) return std::nullopt;
    return record;
  }

  // At most as much as the kernel reads of a script's first line.
  std::string text(uint64_t offset, char end) {
    char text[256] = "";
    seek(offset).get(text, sizeof text, end);
    return text;
  }

 private:
  std::istream& seek(uint64_t offset) {
    stream_.clear();
    return stream_.seekg(static_cast<std::streamoff>(offset));
  }

  std::ifstream stream_;
};

// The program after "#!", or after "#!/usr/bin/env"; empty for a file that is no script.
fs::path interpreter_of(const fs::path& path) {
  const std::string line = File(path).text(0, '\n');
  if (!line.starts_with("#!")) return {};
  std::string first;
  std::string second;
  std::istringstream(line.substr(2)) >> first >> second;
  const fs::path through_env = fs::path(first).filename() == "env" ? find_program(second) : "";
  return through_env.empty() ? fs::path(first) : through_env;
}

struct Linkage {
  bool is_foreign = false;
  bool is_static = false;
  std::string loader;
  std::vector<std::string> needed;
};

Linkage read_linkage(const fs::path& path) {
  File file(path);
  const auto header = file.read<Elf64_Ehdr>(0);
  const auto own = File("/proc/self/exe").read<Elf64_Ehdr>(0);
  Linkage linkage;
  if (!header || !own || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return linkage;
  linkage.is_foreign =
      header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != own->e_machine;
  if (linkage.is_foreign) return linkage;

  std::vector<Elf64_Phdr> segments;
  for (size_t i = 0; i < header->e_phnum; ++i)
    if (const auto segment = file.read<Elf64_Phdr>(header->e_phoff + i * sizeof(Elf64_Phdr)))
      segments.push_back(*segment);
  linkage.is_static = !segments.empty();
  uint64_t names = 0;
  std::vector<uint64_t> needed;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_INTERP) {
      linkage.is_static = false;
      linkage.loader = file.text(segment.p_offset, '\0');
    }
    if (segment.p_type != PT_DYNAMIC) continue;
    for (uint64_t at = 0; at < segment.p_filesz; at += sizeof(Elf64_Dyn)) {
      const auto entry = file.read<Elf64_Dyn>(segment.p_offset + at);
      if (!entry || entry->d_tag == DT_NULL) break;
      if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
      if (entry->d_tag == DT_NEEDED) needed.push_back(entry->d_un.d_val);
      if (entry->d_tag == DT_SONAME) linkage.is_static = false;  // The loader itself.
    }
  }
  for (const Elf64_Phdr& segment : segments)
    if (segment.p_type == PT_LOAD && names - segment.p_vaddr < segment.p_filesz)
      for (const uint64_t name : needed)
        linkage.needed.push_back(
            file.text(segment.p_offset + names - segment.p_vaddr + name, '\0'));
  return linkage;
}

const char* privilege_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  if (status.st_mode & S_ISUID) return "is setuid";
  if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP)) return "is setgid";
  return getxattr(path.c_str(), "security.capability", nullptr, 0) > 0 ? "has file capabilities"
                                                                       : nullptr;
}

std::string output_of(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  // So that the program, which takes this process over, is not charged for a child.
  const sighandler_t inherited = signal(SIGCHLD, SIG_IGN);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  char piece[4096];
  for (ssize_t got = 0; (got = read(ends[0], piece, sizeof piece)) > 0;) output.append(piece, got);
  close(ends[0]);
  if (error == 0) waitpid(child, nullptr, 0);
  signal(SIGCHLD, inherited);
  return output;
}

}  // namespace

Libraries libraries_of(const fs::path& binary) {
  // As at exec, $ORIGIN is where the links end.
  std::istringstream listing(
      output_of({read_linkage("/proc/self/exe").loader, "--list", fs::canonical(binary)}));
  Libraries libraries;
  // Its lines are "\tNAME => PATH (ADDRESS)".
  for (std::string line; std::getline(listing, line);)
    if (const size_t arrow = line.find(" => "), end = line.rfind(" (0x");
        line.starts_with('\t') && arrow < end && end != std::string::npos)
      libraries[line.substr(1, arrow - 1)] = line.substr(arrow + 4, end - arrow - 4);
  return libraries;
}

fs::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_executable(name) ? name : "";
  const char* search_path = getenv("PATH");
  std::istringstream directories(std::string(search_path ? search_path : "/bin:/usr/bin") + ":");
  for (std::string directory; std::getline(directories, directory, ':');)
    if (is_executable(fs::path(directory) / name)) return fs::path(directory) / name;
  return {};
}

Program inspect_program(const fs::path& path) {
  constexpr int kMostInterpreters = 4;  // As in the kernel.
  fs::path binary = path;
  for (int depth = 0; depth < kMostInterpreters && is_executable(binary); ++depth)
    if (fs::path next = interpreter_of(binary); !next.empty()) binary = std::move(next);
  if (!is_executable(binary)) return {};

  const std::string name = binary == path
                               ? path.string()
                               : binary.string() + ", which interprets " + path.string() + ",";
  const Linkage linkage = read_linkage(binary);
  Program program{"", linkage.needed, binary};
  if (linkage.is_foreign)
    program.obstacle = name +
                       " is of another ELF class or machine and cannot be preloaded, so it runs "
                       "without ompmem; use a 64-bit build for this machine";
  else if (linkage.is_static)
    program.obstacle = name +
                       " is statically linked and cannot be preloaded, so it runs without ompmem; "
                       "link it dynamically";
  else if (const char* privilege = privilege_of(binary))
    program.obstacle = name + " " + privilege +
                       " and cannot be preloaded if that changes its rights, so it may run without "
                       "ompmem; run a plain copy of it, or link it with ompmem";
  return program;
}

}  // namespace ompmem::tools
