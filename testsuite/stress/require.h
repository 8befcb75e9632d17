#pragma once

#include <cstdio>
#include <cstdlib>

namespace ompmem::stress {

// An abort, so that a fuzzer saves its input and a sanitizer prints the stack.
[[noreturn]] inline void fail(const char* file, int line, const char* condition,
                              const char* cause = nullptr) {
  fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
  if (cause) fprintf(stderr, "  %s\n", cause);
  abort();
}

}  // namespace ompmem::stress

#define REQUIRE(condition) \
  ((condition) ? void() : ::ompmem::stress::fail(__FILE__, __LINE__, #condition))

// For a call of <ompmem.h>. A failure shows ompmem's own account of it.
#define REQUIRE_OK(call)    \
  ((call) == OMPMEM_SUCCESS \
       ? void()             \
       : ::ompmem::stress::fail(__FILE__, __LINE__, #call, ompmem_last_error()))
