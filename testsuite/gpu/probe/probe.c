// Usage: probe cuda|hsa [QUESTION]
// Prints the driver's answer to one question, or the names of the questions.
#include "testsuite/gpu/probe/probe.h"

#include <stdarg.h>
#include <sys/wait.h>

#include "testsuite/support/cuda_driver.h"
#include "testsuite/support/hsa_runtime.h"

static const char* library;

void say(const char* format, ...) {
  va_list values;
  va_start(values, format);
  vprintf(format, values);
  va_end(values);
  fputs("; ", stdout);
  fflush(stdout);
}

void say_whether(const char* what, bool holds) { say("%s: %s", what, holds ? "yes" : "no"); }

void* driver_function(const char* name) {
  void* function = dlsym(open_library(library, RTLD_LAZY), name);
  if (function != NULL) return function;
  say("there is no %s", name);
  _exit(0);
}

// On LP64 Linux each such argument fills one register or stack word, and the caller cleans up.
int call_driver(const char* name, const uintptr_t arguments[11]) {
  typedef uintptr_t word;
  typedef int function(word, word, word, word, word, word, word, word, word, word, word);
  const word* a = arguments;
  return ((function*)driver_function(name))(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                            a[9], a[10]);
}

void need(const char* name, int status) {
  if (status == 0) return;
  say("stopped by %s: %d", name, status);
  _exit(0);
}

char* fresh_pages(size_t size) {
  char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  need("mmap", pages == MAP_FAILED ? -1 : 0);
  return pages;
}

void in_child(void (*body)(void)) {
  enum { SECONDS_UNTIL_HUNG = 5 };
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    alarm(SECONDS_UNTIL_HUNG);
    body();
    _exit(0);
  }
  int status = 0;
  CHECK_EQ(waitpid(child, &status, 0), child);
  if (WIFSIGNALED(status)) say("the child gets signal %d", WTERMSIG(status));
}

void lock_all_memory(void) {
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_MEMLOCK, &limit), 0);
  const bool unlimited = limit.rlim_cur == RLIM_INFINITY;
  say("under %s limit", unlimited ? "no" : "a");
  need("mlockall", mlockall((unlimited ? MCL_CURRENT : 0) | MCL_FUTURE | MCL_ONFAULT));
}

int main(int argc, char** argv) {
  static const struct question* const cuda_lists[] = {cuda_pin_questions, cuda_context_questions,
                                                      cuda_work_questions, cuda_process_questions,
                                                      NULL};
  static const struct question* const hsa_lists[] = {hsa_questions, NULL};
  const char* vendor = argc > 1 ? argv[1] : "";
  const bool is_cuda = equals(vendor, "cuda");
  if (!is_cuda && !equals(vendor, "hsa")) FAIL("usage: probe cuda|hsa [QUESTION]");
  library = is_cuda ? CUDA_LIBRARY : HSA_LIBRARY;
  for (const struct question* const* list = is_cuda ? cuda_lists : hsa_lists; *list; list++) {
    for (const struct question* question = *list; question->name; question++) {
      if (argc == 2) {
        puts(question->name);
      } else if (equals(argv[2], question->name)) {
        open_library(library, RTLD_LAZY);
        question->ask();
        return 0;
      }
    }
  }
  if (argc > 2) FAIL("there is no question '%s'; `probe %s` lists them", argv[2], vendor);
  return 0;
}
