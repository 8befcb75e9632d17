#pragma once

#include <cstddef>
#include <cstdint>

namespace ompmem::pool {

// A heap's figures. Each part of the heap adds its share under its own lock, so they agree only
// while no other thread is using it. A trim or a thread's exit does not disturb them.
struct Statistics {
  uint64_t requests = 0;
  uint64_t fetches = 0;  // Requests that got a new chunk.
  size_t held = 0;
  size_t peak_held = 0;
  size_t free = 0;  // What is held, and in no live block.
};

}  // namespace ompmem::pool
