// Every replaceable new gives USM, and fails as the standard says.
// test-flags: -foffload-memory=unified -std=c++17
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/new_forms.h"

namespace {

int handler_calls;

void give_up_at_third_call() {
  if (++handler_calls == 3) std::set_new_handler(nullptr);
}

// Returns whether the request threw, rather than giving null.
template <class Request>
bool fails_by_throwing(Request request) {
  handler_calls = 0;
  std::set_new_handler(give_up_at_third_call);
  bool threw = false;
  try {
    CHECK(hidden(request(opaque(SIZE_MAX / 2 + 1))) == nullptr);
  } catch (const std::bad_alloc&) {
    threw = true;
  }
  CHECK_EQ(handler_calls, 3);
  return threw;
}

template <class... Tags>
void check_failure(bool throws, Tags... tags) {
  CHECK_EQ(fails_by_throwing([&](size_t size) { return operator new(size, tags...); }), throws);
  CHECK_EQ(fails_by_throwing([&](size_t size) { return operator new[](size, tags...); }), throws);
}

}  // namespace

int main() {
  check_new_forms(1, is_unified);
  check_new_forms(MIB, is_unified);

  void* empty = hidden(operator new(opaque(0)));
  CHECK(empty != nullptr);
  operator delete(empty);

  check_failure(true);
  check_failure(true, std::align_val_t{64});
  check_failure(false, std::nothrow);
  check_failure(false, std::align_val_t{64}, std::nothrow);
  return 0;
}
