// The way to all code whose manners ompmem cannot vouch for: drivers, the loader, hwloc, users'
// providers, the C library's files, and our own rare work with large frames. In a shelter there is
// room on the stack, the thread cannot be cancelled, and the program's dlerror() is put aside.
#pragma once

#include <type_traits>

#include "libgomp/support/callback.h"

// The build bounds every frame. This lifts the bound for the rest of a file whose large frames run
// only in a shelter.
#define OMPMEM_SHELTERED_FRAMES _Pragma("GCC diagnostic ignored \"-Wframe-larger-than=\"")

namespace ompmem {

void run_sheltered(Callback<> action);

template <class Action>
auto sheltered(const Action& action) {
  using Result = decltype(action());
  if constexpr (std::is_void_v<Result>) {
    run_sheltered(action);
  } else {
    Result result{};
    run_sheltered([&] { result = action(); });
    return result;
  }
}

}  // namespace ompmem
