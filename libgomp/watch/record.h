#pragma once

#include "libgomp/linux/allocator.h"
#include "libgomp/pool/label.h"
#include "libgomp/support/list.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem::watch {

// A watched block, live or in quarantine.
struct Record {
  // Addresses are stored inverted, or a leak checker would find every block reachable from here.
  static uintptr_t hide(const void* address) { return ~reinterpret_cast<uintptr_t>(address); }
  char* block() const { return reinterpret_cast<char*>(~hidden_block); }
  sanitizers::Extent extent() const { return {block() - front, whole, block(), size}; }

  uintptr_t hidden_block;
  size_t size;   // As requested.
  size_t whole;  // With the red zones.
  uint32_t front;
  backend::Kind kind;
  bool from_malloc;
  bool from_driver;
  bool inherited;  // From before a fork.
  pool::Label label;
  uintptr_t allocator;  // The handle that was asked.
  const void* allocated_at;
  const void* freed_at;  // Null while it is live.

  Record* same_hash;
  Links<Record> links;  // In a quarantine.
};

}  // namespace ompmem::watch
