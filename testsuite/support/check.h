// Assertions and small utilities for the test programs. Include it before any system header.
#ifndef OMPMEM_TESTSUITE_SUPPORT_CHECK_H
#define OMPMEM_TESTSUITE_SUPPORT_CHECK_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTBEGIN(modernize-*): this header is C.

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT(array) (sizeof(array) / sizeof *(array))

// 1 is left to the runtime's own fatal errors, which some tests expect.
enum { EXIT_CHECK_FAILED = 2, EXIT_UNSUPPORTED = 77 };

#define FAIL(...)                                   \
  do {                                              \
    fprintf(stderr, "%s:%d: ", __FILE__, __LINE__); \
    fprintf(stderr, __VA_ARGS__);                   \
    fputc('\n', stderr);                            \
    _exit(EXIT_CHECK_FAILED);                       \
  } while (0)

#define CHECK(condition)                              \
  do {                                                \
    if (!(condition)) FAIL("failed: %s", #condition); \
  } while (0)

#define CHECK_RELATION(left, relation, right)                                          \
  do {                                                                                 \
    const intmax_t left_value = (intmax_t)(left), right_value = (intmax_t)(right);     \
    if (!(left_value relation right_value))                                            \
      FAIL("failed: %s %s %s, with %jd and %jd", #left, #relation, #right, left_value, \
           right_value);                                                               \
  } while (0)
#define CHECK_EQ(left, right) CHECK_RELATION(left, ==, right)
#define CHECK_LE(left, right) CHECK_RELATION(left, <=, right)

__attribute__((noreturn)) static inline void unsupported(const char* reason) {
  puts(reason);
  exit(EXIT_UNSUPPORTED);
}

static inline bool equals(const char* left, const char* right) { return strcmp(left, right) == 0; }

// The word that the test-run directive passes.
static inline const char* argument(int argc, char** argv, int index) {
  CHECK(index < argc);
  return argv[index];
}

static inline const char* setting(const char* name) {
  const char* value = getenv(name);
  if (value == NULL) FAIL("%s is not set", name);
  return value;
}

// Hides a value from the compiler, which would otherwise trust the attributes in <omp.h>.
static inline uintptr_t opaque(uintptr_t value) {
  volatile uintptr_t hidden = value;
  return hidden;
}

static inline uintptr_t address_of(void* block) { return opaque((uintptr_t)block); }

// False for NULL.
static inline bool is_aligned(void* block, size_t alignment) {
  return block != NULL && address_of(block) % alignment == 0;
}

static inline void* filled(void* block, size_t size, int byte) {
  CHECK(block != NULL);
  return memset((void*)address_of(block), byte, size);
}

// Whether every byte has that value. False for NULL.
static inline bool holds(void* block, size_t size, int byte) {
  const unsigned char* bytes = (const unsigned char*)address_of(block);
  return bytes != NULL && bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static inline void* open_library(const char* name, int flags) {
  void* library = dlopen(name, flags);
  if (library == NULL) FAIL("%s", dlerror());
  return library;
}

static inline void* find_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == NULL) FAIL("no symbol %s", name);
  return symbol;
}

// A declared function, as the given library defines it.
#define FUNCTION_IN(library, function) ((__typeof__(&(function)))find_symbol(library, #function))

// NOLINTEND(modernize-*)

#endif
