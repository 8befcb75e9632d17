#pragma once

#include <cstdint>

namespace ompmem::pool {

// How hard one attempt at a request tries.
enum class RetryLevel : uint8_t {
  kReuse,  // Without the provider.
  kNormal,
  kThorough,  // A last try, in a Shortage::Turn: search everything, fetch no spare room.
};

}  // namespace ompmem::pool
