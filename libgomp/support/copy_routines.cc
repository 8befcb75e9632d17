// The library's own memcpy, memmove and memset. ThreadSanitizer intercepts libc's, cannot see our
// locks, and would report races on our records. It leaves glibc's checked forms alone, which are
// the same code.
#include <algorithm>
#include <cstddef>
#include <cstdint>

// The assembler names keep the compiler from turning the calls back into the plain ones.
#pragma GCC visibility push(default)
void* checked_copy(void* to, const void* from, size_t size, size_t room) __asm__("__memmove_chk");
void* checked_fill(void* to, int byte, size_t size, size_t room) __asm__("__memset_chk");
#pragma GCC visibility pop

extern "C" {

// glibc's checked memmove and memcpy are one function, so Valgrind may take it for memcpy and
// report an overlap. Overlapping bytes therefore go through a buffer.
[[gnu::used]] void* memmove(void* to, const void* from, size_t size) {
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
  if (ahead >= size && -ahead >= size) return checked_copy(to, from, size, SIZE_MAX);

  char buffer[512];
  for (size_t done = 0; done < size;) {
    const size_t part = std::min(size - done, sizeof buffer);
    const size_t offset = ahead < size ? size - done - part : done;
    checked_copy(buffer, static_cast<const char*>(from) + offset, part, SIZE_MAX);
    checked_copy(static_cast<char*>(to) + offset, buffer, part, SIZE_MAX);
    done += part;
  }
  return to;
}

[[gnu::used]] void* memcpy(void* to, const void* from, size_t size) {
  return checked_copy(to, from, size, SIZE_MAX);
}

[[gnu::used]] void* memset(void* to, int byte, size_t size) {
  return checked_fill(to, byte, size, SIZE_MAX);
}
}
