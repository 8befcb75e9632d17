// When USM runs out the program is told why, once, and gets ordinary memory.
// test-flags: -foffload-memory=unified -std=c++17
// test-links: without-libgomp
// test-backends: *-sim
// test-stderr: 1 ^ompmem: cannot get .* of unified shared memory for device 0: .
#include "testsuite/ompmem.modes/support/new_forms.h"

int main() {
  void* small = filled(malloc(100), 100, 1);
  CHECK(is_usm(small, 100));
  sim()->set_capacity(usm_kind(), usm_bytes());

  constexpr size_t kTooMuch = 4 * MIB;
  void* zeroed = calloc(kTooMuch, 1);
  CHECK(is_plain(zeroed, kTooMuch) && holds(zeroed, kTooMuch, 0));
  free(zeroed);
  check_new_forms(kTooMuch, is_plain);
  void* grown = realloc(small, kTooMuch);
  CHECK(is_plain(grown, kTooMuch) && holds(grown, 100, 1));

  sim()->set_capacity(usm_kind(), SIZE_MAX);
  void* later = malloc(kTooMuch);
  CHECK(is_usm(later, kTooMuch));
  free(later);
  grown = realloc(grown, 2 * kTooMuch);
  CHECK(is_usm(grown, 2 * kTooMuch) && holds(grown, 100, 1));
  free(grown);
  return 0;
}
