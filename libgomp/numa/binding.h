// Ties pages to their nodes. Each is a preference, so a full node spills to the next, and a refusal
// by the kernel leaves memory that is as good as any.
#pragma once

#include "libgomp/numa/placement.h"

namespace ompmem::numa {

// For a new mapping, before it is locked. Returns the parts that it is now counted as, which
// forget_parts() takes when it is gone.
size_t bind_pages(Placement resolved, char* base, size_t size);
void forget_parts(size_t parts);

// While it lives, what a driver allocates in this thread lies beside the GPU that pins, unless the
// process has a policy of its own.
class [[nodiscard]] BesideGpu {
 public:
  BesideGpu();
  BesideGpu(const BesideGpu&) = delete;
  ~BesideGpu();

 private:
  bool has_set_policy_ = false;
};

}  // namespace ompmem::numa
