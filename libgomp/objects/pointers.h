// What an address is, and whose.
#pragma once

#include "libgomp/objects/pool.h"
#include "libgomp/plugins/plugins.h"

namespace ompmem::objects {

struct LiveBlock {
  Pool* pool;
  void* address;
  size_t size;         // As usable.
  bool is_allocators;  // It came from an OpenMP allocator, by way of the built-in pool's heap.

  FreedBlock freed_by(const void* caller) const { return {address, size, caller, Pool::release}; }
};

// The block that starts there, even if its free is pending, and of `only` if that is given.
std::optional<LiveBlock> find_block(void* address, const Pool* only = nullptr);

// The same, but not an allocator's. It is quick while the process has no pool.
std::optional<LiveBlock> find_pools_block_slowly(void* address);
inline std::optional<LiveBlock> find_pools_block(void* address) {
  return Pool::any() ? find_pools_block_slowly(address) : std::nullopt;
}

// Memory that only a driver knows sets `owner`, even if its GPU has no number. The ordinal is -1
// where the driver names no GPU.
ompmem_status describe(const void* address, ompmem_pointer_info& info,
                       PluginDevice* owner = nullptr);

}  // namespace ompmem::objects
