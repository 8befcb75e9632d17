// Odd and impossible requests get the answers that the C library gives.
// test-flags: -foffload-memory=unified
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
// test-stderr: 0-1 ^ompmem: cannot get .* of unified shared memory
#include "testsuite/ompmem.modes/support/modes.h"

#include <errno.h>

#define CHECK_NO_MEMORY(call) \
  do {                        \
    errno = 0;                \
    CHECK(hidden(call) == 0); \
    CHECK_EQ(errno, ENOMEM);  \
  } while (0)

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI): the subject.

static void success_leaves_errno(void) {
  volatile int* error = &errno;
  *error = EDOM;
  free(hidden(realloc(hidden(calloc(10, 10)), 3 * MIB)));
  free(hidden(NULL));
  CHECK_EQ(*error, EDOM);
}

static void too_much(size_t size) {
  CHECK_NO_MEMORY(malloc(size));
  CHECK_NO_MEMORY(calloc(size, 1));
  CHECK_NO_MEMORY(aligned_alloc(64, size));

  void* block = filled(malloc(100), 100, 1);
  CHECK_NO_MEMORY(realloc(hidden(block), size));
  void* result = block;
  CHECK_EQ(posix_memalign(&result, 64, size), ENOMEM);
  CHECK(result == block && holds(block, 100, 1) && is_unified(block, 100));
  free(block);
}

static void overflow(void) {
  const size_t wraps_to_16 = opaque(SIZE_MAX / 16 + 2);
  CHECK_NO_MEMORY(calloc(wraps_to_16, 16));
  void* block = filled(malloc(100), 100, 1);
  CHECK_NO_MEMORY(reallocarray(hidden(block), wraps_to_16, 16));
  CHECK(holds(block, 100, 1));
  free(block);
}

static void size_zero(void) {
  const size_t zero = opaque(0);
  void* first = hidden(malloc(zero));
  void* second = hidden(calloc(zero, 8));
  CHECK(first != NULL && second != NULL && first != second);
  free(first);
  second = realloc(second, 100);
  CHECK(is_unified(second, 100));
  CHECK(realloc(second, zero) == NULL);
}

static void bad_alignment(void) {
  const size_t alignments[] = {0, 3, 4, 24};
  for (size_t i = 0; i < COUNT(alignments); i++) {
    void* block = NULL;
    CHECK_EQ(posix_memalign(&block, opaque(alignments[i]), 48), EINVAL);
    CHECK(block == NULL);
  }
  // Releases of glibc differ on this one.
  void* expected = FUNCTION_IN(RTLD_NEXT, aligned_alloc)(opaque(24), 48);
  void* block = hidden(aligned_alloc(opaque(24), 48));
  CHECK_EQ(block == NULL, expected == NULL);
  free(block);
  free(expected);
}

// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI)

int main(void) {
  success_leaves_errno();
  too_much(opaque(SIZE_MAX - 63));
  too_much(opaque(SIZE_MAX / 2 + 1));
  overflow();
  size_zero();
  bad_alignment();
  return 0;
}
