// def-allocator-var. The program's runtime stores it, since that alone knows how teams inherit it,
// but its initial value is ours. libomp never acts on what it stores: it gets no null handle from
// us.
#pragma once

#include <atomic>

#include "libgomp/openmp/abi.h"

namespace ompmem::openmp {

inline constexpr Handle kFirstSharedHandle = 256;  // Above all that compilers predefine.

// Stored in a runtime when the program chooses the very value that there means "untouched".
inline constexpr Handle kUntouchedByChoice = kFirstSharedHandle - 1;

// The choice that a runtime's value stands for; null where nobody has made one.
constexpr Handle choice_in(Handle stored, Handle untouched) {
  if (stored == untouched) [[unlikely]]
    return kNullAllocator;
  if (stored == kUntouchedByChoice) [[unlikely]]
    return untouched;
  return stored;
}

// Filled in while one runtime has all the values of the variable.
struct QuickDefault {
  std::atomic<Handle (*)()> stored;
  std::atomic<Handle> untouched;
  std::atomic<Handle> initial;
};
[[gnu::visibility("hidden")]] extern constinit QuickDefault quick_default_state;

// What default_allocator() gives, or null. It takes no lock.
[[gnu::always_inline]] inline Handle quick_default() {
  const QuickDefault& state = quick_default_state;
  const auto read = state.stored.load(std::memory_order_acquire);
  if (!read) [[unlikely]]
    return kNullAllocator;
  const Handle stored = read();
  const Handle chosen = choice_in(stored, state.untouched.load(std::memory_order_relaxed));
  if (chosen == kNullAllocator) [[unlikely]]
    return state.initial.load(std::memory_order_acquire);
  return chosen;
}

// Reads OMPMEM_ALLOCATOR or OMP_ALLOCATOR, once. OpenMP ignores later changes to the environment.
void read_initial_allocator();

Handle default_allocator();
void set_default_allocator(Handle handle);

}  // namespace ompmem::openmp
