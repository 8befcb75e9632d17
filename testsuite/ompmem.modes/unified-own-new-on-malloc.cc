// A program's new that calls malloc is respected, and so gives USM.
// test-flags: -foffload-memory=unified -std=c++17
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
// test-sources: ompmem.modes/inputs/new-with-header.cc
#include "testsuite/ompmem.modes/inputs/new-with-header.h"
#include "testsuite/ompmem.modes/support/modes.h"

#include <new>

namespace {

constexpr size_t kSize = 100;

template <class Release>
void check_block(void* block, Release release) {
  CHECK(has_header(block, kSize) && is_unified(block, kSize));
  const size_t before = deletion_count();
  release(hidden(block));
  CHECK_EQ(deletion_count(), before + 1);
}

}  // namespace

int main() {
  check_block(operator new(kSize), [](void* block) { operator delete(block); });
  check_block(operator new(kSize), [](void* block) { operator delete(block, kSize); });
  check_block(operator new[](kSize), [](void* block) { operator delete[](block); });
  check_block(operator new[](kSize), [](void* block) { operator delete[](block, kSize); });
  check_block(operator new(kSize, std::nothrow),
              [](void* block) { operator delete(block, std::nothrow); });
  check_block(operator new[](kSize, std::nothrow),
              [](void* block) { operator delete[](block, std::nothrow); });
  return 0;
}
