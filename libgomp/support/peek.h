#pragma once

#include <atomic>
#include <type_traits>

namespace ompmem {

// A relaxed load for the fast paths, of a word that is read once and changes only as a whole. GCC
// never folds an atomic load into the instruction that uses it, nor a constant into its address.
template <class T>
[[gnu::always_inline]] inline T peek(const T& word) {
#if defined(__SANITIZE_THREAD__) || defined(__clang__)
  return __atomic_load_n(&word, __ATOMIC_RELAXED);
#else
  return word;
#endif
}

// Its other half.
template <class T>
void poke(T& word, std::type_identity_t<T> value) {
  std::atomic_ref(word).store(value, std::memory_order_relaxed);
}

}  // namespace ompmem
