#pragma once

#include "libgomp/pool/page_map.h"

namespace ompmem::pool {

// A heap's block. A small one may be free, unless is_in_use().
class Block {
 public:
  Block() = default;

  // The block that holds any address, in the innermost heap but `except`. Between blocks it is
  // false, but has a heap. It takes no lock for an address in no heap.
  static Block around(const void* address, const Heap* except = nullptr) {
    Span* span = page_map::span_of(address);
    return span && span->heap != except ? Block(address, *span) : search(address, except);
  }

  // False if the address is in no heap. One inside a heap that starts no block stops the program.
  static Block at(void* address);

  explicit operator bool() const { return span_ != nullptr; }
  char* address() const { return address_; }
  Heap* heap() const { return heap_; }
  size_t size() const { return span_->lists ? span_->block_size : span_->size - span_->lead(); }
  Label label() const { return span_->labels ? span_->label_of(address_) : span_->label; }

  // A block in another thread's cache counts as in use.
  bool is_in_use() const;

  // The label of a block from plain lists cannot change.
  bool is_plain() const { return span_->lists && !span_->labels; }
  void set_label(Label label) const {
    if (!is_plain()) (span_->labels ? span_->label_of(address_) : span_->label) = label;
  }

  // Whether so small a request would rather have a block of its own size.
  // The tail that it left behind could never serve another block of the old size.
  bool would_waste_on(size_t size, size_t alignment) const;

  // Makes room for `size` bytes without a copy. The address may change, and is then aligned.
  bool resize(size_t size, size_t alignment);

  void free() const;

 private:
  friend class Heap;
  Block(const void* address, Span& span) : heap_(span.heap) {
    const size_t index = span.lists ? span.index_around(address) : 0;
    if (span.lists ? index >= span.block_count : address < span.base + span.lead()) return;
    address_ = span.base + span.lead() + index * span.block_size;
    span_ = &span;
  }
  static Block search(const void* address, const Heap* except);

  Heap* heap_ = nullptr;
  char* address_ = nullptr;
  Span* span_ = nullptr;
};

}  // namespace ompmem::pool
