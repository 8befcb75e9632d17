#pragma once

#include "libgomp/providers/provider.h"
#include "libgomp/support/list.h"

namespace ompmem::providers {

// A provider over a plain pair of calls, whose memory may be unaligned, or a block of another heap.
class RawProvider : public Provider {
 public:
  pool::Policy policy() override;
  Failure acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) final;
  Failure release(const pool::Region& region) final;
  void disown(pool::Region& region) final;

 protected:
  using Provider::Provider;
  ~RawProvider() {
    while (Piece* piece = pieces_.pop_front()) metadata::destroy(piece);
  }

  virtual Failure take(size_t size, size_t alignment, void*& memory) = 0;
  virtual Failure give(void* memory, size_t size) = 0;

  // The size that take() is asked for such a region just now.
  size_t piece_size(size_t size, size_t alignment) const {
    return piece_size(size, alignment, is_nested_, needs_padding_);
  }

  // Gives back everything, in use or not. A later release of such a region does nothing.
  void give_all();

 private:
  struct Piece {
    void* memory;  // Null once it is no longer ours to give.
    size_t size;
    Links<Piece> links;
  };

  static size_t piece_size(size_t size, size_t alignment, bool nested, bool padded);

  void keep(Piece* piece);

  List<Piece> pieces_;
  // Padding every request could cost a whole huge page each, so it starts once it was needed.
  std::atomic<bool> needs_padding_{false};
  std::atomic<bool> is_nested_{false};
};

}  // namespace ompmem::providers
