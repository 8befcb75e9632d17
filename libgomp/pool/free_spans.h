#pragma once

#include <bit>

#include "libgomp/pool/span.h"

namespace ompmem::pool {

// Free spans by size, in buckets 1/16 of a doubling wide, with a bitmap of the occupied ones.
class FreeSpans {
 public:
  void insert(Span* span) {
    const unsigned bucket = bucket_of(span->size);
    buckets_[bucket].push_front(span);
    occupied_[bucket / 64] |= uint64_t{1} << bucket % 64;
  }

  void remove(Span* span) {
    const unsigned bucket = bucket_of(span->size);
    buckets_[bucket].remove(span);
    if (buckets_[bucket].empty()) occupied_[bucket / 64] &= ~(uint64_t{1} << bucket % 64);
  }

  // A span of at least `size` that `suits`, from the lowest bucket that has one.
  // It looks at no more than `patience` spans in each bucket.
  template <class Predicate>
  Span* find(size_t size, size_t patience, Predicate suits) const {
    for (unsigned bucket = next_occupied(bucket_of(size)); bucket < kBuckets;
         bucket = next_occupied(bucket + 1)) {
      size_t left = patience;
      for (Span& span : buckets_[bucket]) {
        if (span.size >= size && suits(span)) return &span;
        if (--left == 0) break;
      }
    }
    return nullptr;
  }

 private:
  static constexpr unsigned kStepBits = 4;
  static constexpr unsigned kBuckets = 576;  // Beyond twice kLargestRequest.

  static constexpr unsigned bucket_of(size_t size) {
    const size_t pages = size >> kPageShift;
    const unsigned shift = std::bit_width(pages >> (kStepBits + 1));
    return (shift << kStepBits) + static_cast<unsigned>(pages >> shift);
  }

  unsigned next_occupied(unsigned bucket) const {
    for (; bucket < kBuckets; bucket = (bucket | 63) + 1)
      if (const uint64_t bits = occupied_[bucket / 64] >> bucket % 64)
        return bucket + std::countr_zero(bits);
    return kBuckets;
  }

  uint64_t occupied_[kBuckets / 64] = {};
  List<Span> buckets_[kBuckets];
};

}  // namespace ompmem::pool
