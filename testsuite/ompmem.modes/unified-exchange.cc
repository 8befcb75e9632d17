// Libraries free and resize the program's blocks, and the program theirs.
// test-flags: -foffload-memory=unified -std=c++17
// test-links: linked without-libgomp
// test-stderr: 0-1 ^ompmem: unified shared memory is ordinary memory here
#include "testsuite/ompmem.modes/support/new_forms.h"

#include <argz.h>

#include <sstream>
#include <string>

namespace {

constexpr size_t kLong = 5000;

void getline_resizes_our_block() {
  std::string text(kLong, 'x');
  FILE* file = fmemopen(text.data(), text.size(), "r");
  size_t capacity = 8;
  char* line = static_cast<char*>(malloc(capacity));
  CHECK(is_unified(line, capacity));
  CHECK_EQ(getline(&line, &capacity, file), kLong);
  CHECK(holds(line, kLong, 'x') && is_unified(line, kLong));
  free(line);
  fclose(file);
}

void libc_frees_our_block() {
  size_t length = 8;
  char* only_entry = static_cast<char*>(calloc(length, 1));
  CHECK(is_unified(only_entry, length));
  memset(only_entry, 'x', length - 1);
  argz_delete(&only_entry, &length, only_entry);
  CHECK(only_entry == nullptr);  // NOLINT(clang-analyzer-unix.Malloc): argz_delete freed it.
}

char* made_by_libc() {
  char* text = nullptr;
  CHECK_EQ(asprintf(&text, "%*s", int(kLong), ""), kLong);
  CHECK(is_hosts(text, kLong));
  return text;
}

// Where inputs/other-allocator.cc is preloaded, it must be the one that gets the block back.
void we_free_libcs_block() {
  const auto is_live = reinterpret_cast<bool (*)(uintptr_t)>(dlsym(RTLD_DEFAULT, "other_is_live"));
  char* text = made_by_libc();
  const uintptr_t address = address_of(text);
  CHECK(is_live == nullptr || is_live(address));
  free(text);
  CHECK(is_live == nullptr || !is_live(address));
}

void we_resize_libcs_block(size_t size) {
  void* block = realloc(made_by_libc(), size);
  CHECK(holds(block, size < kLong ? size : kLong, ' ') && is_unified(block, size));
  free(block);
}

// Which side runs a member of std::string depends on inlining. Streams are always the library's.
void strings_change_hands() {
  std::string text(100, 'x');
  std::istringstream stream(std::string(kLong, 'y'));
  std::getline(stream, text);
  CHECK(holds(text.data(), kLong, 'y'));
  text.append(MIB, 'y');
  text.resize(kLong);
  text.shrink_to_fit();
  CHECK(holds(text.data(), kLong, 'y'));
}

// These are the definitions that a library's calls reach.
void new_and_delete_change_hands() {
  const auto their_new = reinterpret_cast<void* (*)(size_t)>(find_symbol(RTLD_DEFAULT, "_Znwm"));
  const auto their_delete = reinterpret_cast<void (*)(void*)>(find_symbol(RTLD_DEFAULT, "_ZdlPv"));
  void* theirs = their_new(100);
  CHECK(is_hosts(theirs, 100));
  operator delete(theirs);
  void* ours = operator new(100);
  CHECK(is_unified(ours, 100));
  their_delete(ours);
}

}  // namespace

int main() {
  getline_resizes_our_block();
  libc_frees_our_block();
  we_free_libcs_block();
  we_resize_libcs_block(10);
  we_resize_libcs_block(MIB);
  strings_change_hands();
  new_and_delete_change_hands();
  check_new_forms(100, is_unified);
  return 0;
}
