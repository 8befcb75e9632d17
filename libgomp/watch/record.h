#pragma once

#include "libgomp/pool/label.h"
#include "libgomp/support/memory_kind.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem::watch {

// A watched block, live or in quarantine.
struct Record {
  // Addresses are stored inverted, or a leak checker would find every block reachable from here.
  static uintptr_t hide(const void* address) { return ~reinterpret_cast<uintptr_t>(address); }
  char* block() const { return reinterpret_cast<char*>(~hidden_block); }
  sanitizers::Extent extent() const { return {block() - front, whole, block(), size}; }

  uintptr_t hidden_block = 0;
  pool::Label label;
  size_t size;          // As requested.
  size_t whole;         // With the red zones.
  uintptr_t allocator;  // The handle that was asked.
  MemoryKind kind;
  uint32_t front = 0;
  bool from_malloc = false;
  bool from_driver = false;
  bool inherited = false;  // From before a fork.
  const void* allocated_at;
  const void* freed_at = nullptr;  // Null while it is live.
};

}  // namespace ompmem::watch
