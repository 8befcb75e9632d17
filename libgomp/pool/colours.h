#pragma once

#include <utility>

#include "libgomp/pool/span.h"

namespace ompmem::pool {

// Arrays that start at the same place in their pages compete for the same lines of every cache. So
// large blocks take the places in turn. A block that follows a free takes the place that was freed,
// and so gets the same address.
class Colours {
 public:
  // `step` is a power of two, and the result a multiple of it.
  size_t wanted_lead(size_t step) const {
    return (freed_ != kNone ? freed_ & ~(step - 1) : turn_ * step) % kPageSize;
  }

  // `room` is what the span has beyond the request.
  void assign(Span& span, size_t step, size_t room) {
    size_t lead = wanted_lead(step);
    if (lead > room) lead %= (room | (step - 1)) + 1;
    if (step < kPageSize && std::exchange(freed_, kNone) == kNone) ++turn_;
    span.colour = lead / Span::kColourStep;
    lead_bytes_ += lead;
  }

  void note_free(const Span& span) {
    freed_ = span.lead();
    lead_bytes_ -= freed_;
  }

  size_t lead_bytes() const { return lead_bytes_; }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  size_t turn_ = 0;
  size_t freed_ = kNone;
  size_t lead_bytes_ = 0;
};

}  // namespace ompmem::pool
