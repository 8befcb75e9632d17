#include "libgomp/tracing/names.h"

#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cinttypes>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "libgomp/support/buffer.h"
#include "libgomp/support/shared_object.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/text.h"

#ifndef OMPMEM_LIB_TO_BIN
#define OMPMEM_LIB_TO_BIN "../bin"
#endif

OMPMEM_SHELTERED_FRAMES

namespace ompmem::tracing::names {
namespace {

// The program's exit waits no longer for the answers.
constexpr Milliseconds kPatience = 10'000;

struct Question {
  Name* name;
  char text[64];
};

// Gives the name that stands if there is no answer. False if no module holds the address.
bool locate(Name& name, Question& question) {
  if (name.address == 0) return false;
  // The last byte of a call, since the next instruction may be of another line.
  const uint64_t address = name.address - (name.is_data ? 0 : 1);
  Dl_info object{};
  void* module = nullptr;
  if (!dladdr1(reinterpret_cast<void*>(address), &object, &module, RTLD_DL_LINKMAP)) {
    snprintf(name.text, sizeof name.text, "0x%" PRIx64, name.address);
    return false;
  }
  const uint64_t offset = address - static_cast<link_map*>(module)->l_addr;
  snprintf(name.text, sizeof name.text, "%.200s+0x%" PRIx64, file_name(object.dli_fname).data(),
           offset);
  question.name = &name;
  snprintf(question.text, sizeof question.text, "%s:%" PRIuPTR ":%" PRIu64,
           name.is_data ? "data" : "code", reinterpret_cast<uintptr_t>(object.dli_fbase), offset);
  return true;
}

// Returns the pid, or 0. posix_spawn runs no fork handlers, and copies no pinned pages.
pid_t start_command(std::span<Question> questions, int input, int output) {
  char path[PATH_MAX + sizeof "/" OMPMEM_LIB_TO_BIN "/ompmem"];
  if (!own_directory(path)) return 0;
  strcat(path, "/" OMPMEM_LIB_TO_BIN "/ompmem");
  char subcommand[] = "resolve";
  ScopedBuffer<char*> arguments;
  bool is_ready = arguments.append(path) && arguments.append(subcommand);
  for (Question& question : questions) is_ready = is_ready && arguments.append(question.text);

  // It may need the search path to start, and must inherit no preloads or settings.
  char* variables[2] = {};
  for (char** entry = environ; entry && *entry; ++entry)
    if (std::string_view(*entry).starts_with("LD_LIBRARY_PATH=")) variables[0] = *entry;

  posix_spawn_file_actions_t files;
  if (!is_ready || !arguments.append(nullptr) || posix_spawn_file_actions_init(&files) != 0)
    return 0;
  pid_t child = 0;
  const bool has_started =
      posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO) == 0 &&
      posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) == 0 &&
      posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
      posix_spawn(&child, path, &files, nullptr, arguments.begin(), variables) == 0;
  posix_spawn_file_actions_destroy(&files);
  return has_started ? child : 0;
}

// False if the writer has yet to finish.
bool read_answers(int from, Buffer<char>& answers) {
  const Milliseconds deadline = coarse_now() + kPatience;
  for (Milliseconds left = kPatience; left > 0; left = deadline - coarse_now()) {
    pollfd wanted{from, POLLIN, 0};
    if (poll(&wanted, 1, static_cast<int>(left)) <= 0) continue;
    char part[512];
    const ssize_t size = read(from, part, sizeof part);
    if (size == 0) return true;
    if (size > 0 && !answers.append({part, static_cast<size_t>(size)})) break;
  }
  return false;
}

void ask(std::span<Question> questions, Buffer<char>& answers) {
  const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) return;
  if (int ends[2]; pipe2(ends, O_CLOEXEC) == 0) {
    const pid_t child = start_command(questions, maps, ends[1]);
    close(ends[1]);
    if (child != 0 && !read_answers(ends[0], answers)) kill(child, SIGKILL);
    close(ends[0]);
    while (child != 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  close(maps);
}

}  // namespace

void resolve(std::span<Name> names) {
  ScopedBuffer<Question> questions;
  for (Name& name : names)
    if (Question question; locate(name, question)) static_cast<void>(questions.append(question));
  if (questions.size() == 0) return;
  ScopedBuffer<char> answers;
  ask(questions, answers);
  std::string_view rest(answers.begin(), answers.size());
  for (const Question& question : questions) {
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos) return;
    const Split answer = split({rest.data(), end}, ' ');
    rest.remove_prefix(end + 1);
    const std::optional<uint64_t> symbol = parse_integer<uint64_t>(answer.before);
    if (!symbol || answer.after.empty()) continue;
    question.name->symbol = *symbol;
    snprintf(question.name->text, sizeof question.name->text, "%.*s", OMPMEM_TEXT(answer.after));
  }
}

}  // namespace ompmem::tracing::names
