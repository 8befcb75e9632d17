// The ranges that the plugin has pinned in place.
#pragma once

#include <cstddef>
#include <optional>

namespace ompmem::hsa {

struct Lock {
  char* base;
  size_t size;
  char* on_device;
};

std::optional<Lock> find_lock(const void* address);

}  // namespace ompmem::hsa
