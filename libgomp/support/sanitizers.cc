#include "libgomp/support/sanitizers.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "libgomp/support/bits.h"

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_MALLOCLIKE_BLOCK(block, size, red_zone, zeroed) (void)(zeroed)
#define VALGRIND_FREELIKE_BLOCK(block, red_zone)
#define VALGRIND_MAKE_MEM_NOACCESS(base, size)
#define VALGRIND_MAKE_MEM_UNDEFINED(base, size)
#endif

extern "C" {
#pragma GCC visibility push(default)
[[gnu::weak]] void __asan_get_shadow_mapping(size_t* scale, size_t* offset);
[[gnu::weak]] int __asan_address_is_poisoned(const volatile void* address);
[[gnu::weak]] void __lsan_register_root_region(const void* base, size_t size);
[[gnu::weak]] void __lsan_unregister_root_region(const void* base, size_t size);
[[gnu::weak]] void AnnotateIgnoreWritesBegin(const char* file, int line);
[[gnu::weak]] void AnnotateIgnoreWritesEnd(const char* file, int line);
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
#pragma GCC visibility pop
}

namespace ompmem::sanitizers {
namespace {

// The public poisoning call would have every error reported as "use-after-poison". These values,
// which each report's legend lists, give the names that malloc's blocks get.
enum Shadow : unsigned char { kAddressable = 0, kHeapRedZone = 0xfa, kHeapFreed = 0xfd };

// `begin` is aligned. An addressable range may end within a granule.
[[gnu::no_sanitize_address]] void set_shadow(const char* begin, size_t size, Shadow value) {
  if (!has_address_sanitizer()) return;
  size_t scale = 0, offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  // Volatile, or this would become a call of memset, which the sanitizer checks.
  auto* shadow = reinterpret_cast<volatile unsigned char*>((address_of(begin) >> scale) + offset);
  const size_t granules = size >> scale, rest = size - (granules << scale);
  for (size_t i = 0; i < granules; ++i) shadow[i] = value;
  if (rest != 0) shadow[granules] = value == kAddressable ? rest : size_t{value};
}

// ThreadSanitizer cannot see our locks. Ordering each free before the reuse of its own pages, and
// no others, hides as few of the program's races as it can.
void for_each_page_key(const Extent& extent, void (*action)(void*)) {
  constexpr size_t kPage = 4 * kKiB;
  static constinit uint64_t keys[4096] = {};
  const size_t first = address_of(extent.base) / kPage;
  const size_t count = (address_of(extent.base) + extent.whole - 1) / kPage - first + 1;
  for (size_t i = 0; i < std::min(count, std::size(keys)); ++i)
    action(&keys[(first + i) % std::size(keys)]);
}

}  // namespace

bool has_address_sanitizer() { return __asan_get_shadow_mapping != nullptr; }
bool has_leak_sanitizer() { return __lsan_register_root_region != nullptr; }
bool has_thread_sanitizer() { return __tsan_acquire != nullptr; }
bool has_valgrind() { return RUNNING_ON_VALGRIND != 0; }

void note_allocated(const Extent& extent, bool zeroed) {
  set_shadow(extent.base, extent.whole, kHeapRedZone);
  set_shadow(extent.block, extent.size, kAddressable);
  VALGRIND_MAKE_MEM_NOACCESS(extent.base, extent.whole);
  VALGRIND_MALLOCLIKE_BLOCK(extent.block, extent.size, 0, zeroed);
  if (has_thread_sanitizer()) for_each_page_key(extent, __tsan_acquire);
}

void note_freed(const Extent& extent) {
  set_shadow(extent.block, extent.size, kHeapFreed);
  VALGRIND_FREELIKE_BLOCK(extent.block, 0);
  if (has_thread_sanitizer()) for_each_page_key(extent, __tsan_release);
}

void note_returned_to_pool(const Extent& extent) {
  set_shadow(extent.base, extent.whole, kAddressable);
  VALGRIND_MAKE_MEM_UNDEFINED(extent.base, extent.whole);
}

void ignore_races(bool ignore) {
  if (has_thread_sanitizer()) (ignore ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)("", 0);
}

void add_root(const void* base, size_t size) {
  if (has_leak_sanitizer()) __lsan_register_root_region(base, size);
}

void remove_root(const void* base, size_t size) {
  if (has_leak_sanitizer()) __lsan_unregister_root_region(base, size);
}

void report_bad_free(void* pointer) {
  if (has_address_sanitizer() && __asan_address_is_poisoned(pointer) != 0) free(pointer);
}

}  // namespace ompmem::sanitizers
