#include "tools/report/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "libgomp/tracing/format.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

[[noreturn]] void fail(const std::string& path, int error) {
  throw std::runtime_error("cannot write " + (path == "-" ? "the report" : quoted(path)) + ": " +
                           strerror(error));
}

bool holds_trace(const std::string& path) {
  char start[sizeof tracing::format::kMagic] = {};
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_whole = read(descriptor, start, sizeof start) == sizeof start;
  close(descriptor);
  return is_whole && memcmp(start, tracing::format::kMagic, sizeof start) == 0;
}

// These return an errno, or 0.
int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

int write_and_close(int descriptor, std::string_view text) {
  if (descriptor < 0) return errno;
  const int error = write_all(descriptor, text);
  return close(descriptor) != 0 && error == 0 ? errno : error;
}

// With its slash, or empty.
std::string directory_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

// A symbolic link stays one.
std::string resolved(const std::string& path) {
  char real[PATH_MAX];
  return realpath(path.c_str(), real) != nullptr ? real : path;
}

// Signals wait, so that no temporary file is left either. That of a size limit becomes an error.
int replace(const std::string& path, mode_t mode, std::string_view text) {
  sigset_t all, before;
  sigfillset(&all);
  signal(SIGXFSZ, SIG_IGN);
  sigprocmask(SIG_BLOCK, &all, &before);
  std::string temporary = directory_of(path) + ".ompmem-report.XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  int error = write_and_close(descriptor, text);
  if (error == 0) {
    chmod(temporary.c_str(), mode);
    if (rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  }
  if (error != 0 && descriptor >= 0) unlink(temporary.c_str());
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return error;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

void check_output(const std::string& path) {
  if (path == "-") return;
  struct stat status;
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && S_ISDIR(status.st_mode)) fail(path, EISDIR);
  if (exists && S_ISREG(status.st_mode) && holds_trace(path))
    throw std::runtime_error(quoted(path) + " is a trace, and is left alone; give -o another name");
  if (access((exists ? path : directory_of(path) + ".").c_str(), W_OK) != 0) fail(path, errno);
}

void write_output(const std::string& path, const std::string& text) {
  struct stat status;
  int error = 0;
  if (path == "-")
    error = write_all(STDOUT_FILENO, text);
  else if (stat(path.c_str(), &status) != 0)
    error = replace(path, mode_of_new_files(), text);
  else if (S_ISREG(status.st_mode))
    error = replace(resolved(path), status.st_mode & 0777, text);
  else
    error = write_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), text);
  if (error != 0) fail(path, error);
}

}  // namespace ompmem::tools
