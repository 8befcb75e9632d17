// Queries and pins in place, checked against docs/pointers.md and the kernel's own locks.
#pragma once

#include <ompmem.h>

#include "testsuite/stress/block.h"
#include "testsuite/stress/choices.h"

namespace ompmem::stress {

// Queries a live block at its start and within it.
void check_query(const Block& block, Choices& choices);

// Pins part of a live block for a moment. Returns false if it could not.
bool check_pin(const Block& block, Choices& choices);

// Pages that no allocator knows, with pins that come and go and overlap.
class ForeignBuffer {
 public:
  ForeignBuffer();
  ForeignBuffer(const ForeignBuffer&) = delete;
  ~ForeignBuffer();

  // Adds or removes a pin. Returns true if it added one.
  bool change_a_pin(Choices& choices);

 private:
  struct Pin {
    size_t begin = 0, end = 0;  // Offsets; equal if there is no pin.
  };

  void unpin(Pin& pin);
  void require_locks() const;
  void require_query(size_t offset) const;

  size_t size_;
  char* memory_;
  Pin pins_[4];
};

}  // namespace ompmem::stress
