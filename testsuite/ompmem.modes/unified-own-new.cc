// A program that replaces the two basic forms of new gets every form from them.
// test-flags: -foffload-memory=unified -std=c++17
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/new_forms.h"

#include <atomic>
#include <string>

namespace {

// The simulated drivers allocate here too. Pages that stay untouched cost nothing.
char arena[64 * MIB];
std::atomic<size_t> used;
std::atomic<void*> last_deleted;

bool is_in_arena(void* block, size_t size) {
  return address_of(block) >= address_of(arena) &&
         address_of(block) + size <= address_of(arena) + sizeof arena;
}

void* take(size_t size, size_t alignment) {
  const size_t padded = size + alignment;
  const uintptr_t start = address_of(arena) + used.fetch_add(padded);
  void* block = reinterpret_cast<void*>((start + alignment - 1) / alignment * alignment);
  CHECK(is_in_arena(block, size));
  return block;
}

void give_back(void* block) {
  CHECK(block == nullptr || is_in_arena(block, 0));
  last_deleted = block;
}

}  // namespace

void* operator new(size_t size) { return take(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__); }
void* operator new(size_t size, std::align_val_t to) { return take(size, size_t(to)); }
void operator delete(void* block) noexcept { give_back(block); }
void operator delete(void* block, size_t) noexcept { give_back(block); }
void operator delete(void* block, std::align_val_t) noexcept { give_back(block); }

int main() {
  void* from_malloc = malloc(100);
  CHECK(is_unified(from_malloc, 100));
  free(from_malloc);

  check_new_forms(100, is_in_arena);
  std::string text(1000, 'x');
  CHECK(is_in_arena(text.data(), text.size()));

  void* array = hidden(operator new[](100));
  const uintptr_t address = address_of(array);
  operator delete[](array);
  CHECK_EQ(address_of(last_deleted), address);
  return 0;
}
