// Sizes and alignments. Every `alignment` is a power of two.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompmem {

inline constexpr size_t kKiB = size_t{1} << 10;
inline constexpr size_t kMiB = size_t{1} << 20;
inline constexpr size_t kCacheLine = 64;
inline constexpr size_t kHugePage = 2 * kMiB;

constexpr size_t align_up(size_t value, size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

// std::has_single_bit calls a library routine where the processor may lack popcnt.
constexpr bool is_power_of_two(size_t value) { return (value ^ (value - 1)) > value - 1; }

constexpr size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }

inline size_t saturating_product(size_t count, size_t size) {
  size_t product = 0;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

inline uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// The distance from `pointer` to the next aligned address.
inline size_t padding(const void* pointer, size_t alignment) {
  return -address_of(pointer) & (alignment - 1);
}

inline bool is_aligned(const void* pointer, size_t alignment) {
  return padding(pointer, alignment) == 0;
}

}  // namespace ompmem
