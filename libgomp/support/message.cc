#include "libgomp/support/message.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "libgomp/support/no_cancellation.h"
#include "libgomp/support/process.h"
#include "libgomp/support/settings.h"

namespace ompmem {
namespace {

// One write per line, so that threads and ranks do not interleave.
void print_line(const char* prefix, const char* format, va_list arguments) {
  const KeepErrno keep;
  char line[1280];
  const int start = snprintf(line, sizeof line, "ompmem: %s", prefix);
  vsnprintf(line + start, sizeof line - start, format, arguments);
  char* end = line + strlen(line);
  // A quoted setting must not start a new line or steer the terminal.
  std::replace_if(
      line, end, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  *end++ = '\n';
  print_lines({line, end});
}

}  // namespace

// Not write(), which is a cancellation point.
void print_lines(std::string_view lines) {
  while (syscall(SYS_write, STDERR_FILENO, lines.data(), lines.size()) < 0 && errno == EINTR)
    continue;
}

#define PRINT_ARGUMENTS(prefix)          \
  va_list arguments;                     \
  va_start(arguments, format);           \
  print_line(prefix, format, arguments); \
  va_end(arguments)

void report_error(const char* format, ...) {
  // A mistake inside a loop must not fill the job's disk.
  constexpr unsigned long kMostErrors = 100;
  static constinit std::atomic<unsigned long> reported{0};
  const unsigned long earlier = reported++;
  if (earlier == kMostErrors) report_finding("%lu errors so far; no more are shown", kMostErrors);
  if (earlier >= kMostErrors) return;
  PRINT_ARGUMENTS("");
}

void report_finding(const char* format, ...) { PRINT_ARGUMENTS(""); }

void report_notice(const char* format, ...) {
  if (settings().quiet) return;
  PRINT_ARGUMENTS("");
}

void trace(const char* format, ...) {
  if (!settings().debug) return;
  PRINT_ARGUMENTS("debug: ");
}

void exit_with(const char* format, ...) {
  PRINT_ARGUMENTS("");
  const NoCancellation steady;
  // A whole team may fail at once, and exit() may run only once.
  static constinit std::atomic<long> exiting_thread{0};
  const long self = syscall(SYS_gettid);
  long first = 0;
  if (exiting_thread.compare_exchange_strong(first, self)) exit(EXIT_FAILURE);
  constexpr unsigned kSecondsForExitHandlers = 5;
  if (first != self) sleep(kSecondsForExitHandlers);
  _exit(EXIT_FAILURE);
}

void abort_with(const char* format, ...) {
  PRINT_ARGUMENTS("");
  abort();
}

}  // namespace ompmem
