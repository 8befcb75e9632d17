// What an address is, short of the plugin's USM.
#pragma once

#include <ompmem/plugin.h>

#include <cstdint>
#include <optional>

#include "plugin/hsa/runtime.h"

namespace ompmem::hsa {

struct Description {
  ompmem_plugin_allocation allocation{OMPMEM_PLUGIN_UNKNOWN, -1, nullptr, 0};
  char* base_on_device = nullptr;
  hsa_agent_t owner{};
  uint64_t open_to = 0;  // A bit for each GPU whose DMA engine may be given the memory.

  size_t offset_of(const void* address) const {
    return static_cast<const char*>(address) - static_cast<char*>(allocation.base);
  }
  void* on_device(const void* address) const { return base_on_device + offset_of(address); }
};

// Nothing after a driver error.
std::optional<Description> describe(const void* address);

}  // namespace ompmem::hsa
