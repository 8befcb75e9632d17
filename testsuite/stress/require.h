#pragma once

#include <cstdio>
#include <cstdlib>

namespace ompmem::stress {

// An abort, so that a fuzzer saves its input and a sanitizer prints the stack.
[[noreturn]] inline void fail(const char* file, int line, const char* condition) {
  fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
  abort();
}

}  // namespace ompmem::stress

#define REQUIRE(condition) \
  ((condition) ? void() : ::ompmem::stress::fail(__FILE__, __LINE__, #condition))
