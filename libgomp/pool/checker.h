#pragma once

#include "libgomp/support/process.h"

namespace ompmem::pool {

// When a build with --enable-checker looks at some records' invariants: after every change while
// they are few, and then so rarely that the time stays in proportion. Guarded by their lock.
class CheckSchedule {
 public:
  bool is_due(size_t bytes_held) {
    constexpr size_t kBytesPerSkip = 256 << 10;
    if (!kHasChecker || skipped_++ < bytes_held / kBytesPerSkip) return false;
    skipped_ = 0;
    return true;
  }

 private:
  unsigned skipped_ = 0;
};

}  // namespace ompmem::pool
