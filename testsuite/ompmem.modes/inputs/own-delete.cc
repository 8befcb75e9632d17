// Replaces new and the basic delete, and needs nothing else from the C++ library.
#include "testsuite/support/check.h"

namespace {

alignas(16) char arena[MIB];
size_t used;
void* volatile last_deleted;

}  // namespace

[[gnu::noinline]] void* operator new(size_t size) {
  return arena + __atomic_fetch_add(&used, (size + 15) / 16 * 16, __ATOMIC_RELAXED);
}

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsized-deallocation"
#endif
[[gnu::noinline]] void operator delete(void* block) noexcept { last_deleted = block; }

int main() {
  void* volatile block = operator new(8);
  operator delete(block, 8);  // NOLINT(clang-analyzer-cplusplus.NewDelete): both are replaced.
  CHECK(last_deleted == block);
}
