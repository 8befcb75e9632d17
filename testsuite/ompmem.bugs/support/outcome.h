// Commits a bug in a child, and checks how that ends. The parent must leave the driver unopened.
#ifndef OMPMEM_TESTSUITE_BUGS_SUPPORT_OUTCOME_H
#define OMPMEM_TESTSUITE_BUGS_SUPPORT_OUTCOME_H

#include "testsuite/ompmem.bugs/support/subject.h"
#include "testsuite/support/process.h"

#include <regex.h>
#include <stdarg.h>

enum { ABORTED = 128 + SIGABRT };

static struct {
  int status;  // As a shell gives it.
  char errors[16384];
} outcome;

#define EXPECT(condition)                                                                      \
  do {                                                                                         \
    if (!(condition))                                                                          \
      FAIL("failed: %s\nfor %s blocks of %zu bytes, with status %d and:\n%.1200s", #condition, \
           kind_names[subject.kind], subject.size, outcome.status, outcome.errors);            \
  } while (0)

static inline void observe(void (*body)(void)) {
  FILE* log = tmpfile();
  CHECK(log != NULL);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    CHECK_EQ(dup2(fileno(log), STDERR_FILENO), STDERR_FILENO);
    body();
    exit(0);
  }
  int status = -1;
  CHECK_EQ(waitpid(child, &status, 0), child);
  outcome.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  if (outcome.status == EXIT_UNSUPPORTED) _exit(EXIT_UNSUPPORTED);
  rewind(log);
  outcome.errors[fread(outcome.errors, 1, sizeof outcome.errors - 1, log)] = '\0';
  fclose(log);
}

// Whether a line of the child's matches the extended regular expression.
__attribute__((format(printf, 1, 2))) static inline bool said(const char* format, ...) {
  char pattern[512];
  va_list values;
  va_start(values, format);
  vsnprintf(pattern, sizeof pattern, format, values);
  va_end(values);
  regex_t expression;
  CHECK_EQ(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
  const bool found = regexec(&expression, outcome.errors, 0, NULL, 0) == 0;
  regfree(&expression);
  return found;
}

static inline bool ended_silently(void) { return outcome.status == 0 && outcome.errors[0] == '\0'; }

#endif
