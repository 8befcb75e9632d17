// The soak's pools of <ompmem.h>, which all workers share and forked children inherit. Their
// operations take no lock of their own, so that a child can call them.
#pragma once

#include <ompmem.h>

#include <atomic>
#include <vector>

#include "testsuite/stress/choices.h"
#include "testsuite/stress/entry_points.h"

namespace ompmem::stress {

struct SharedPool {
  ompmem_pool handle = nullptr;
  Handle allocator = kNullAllocator;
  ompmem_kind kind = OMPMEM_KIND_PAGEABLE;
  size_t alignment = 16;
  bool may_refuse = false;  // Even without a fault.
  bool is_builtin = false;
};

class SharedPools {
 public:
  using Interruption = void (*)(void* data);

  SharedPools();

  const SharedPool& pick(Choices& choices) const { return pools_[choices.below(pools_.size())]; }
  const SharedPool& custom() const { return pools_[0]; }
  const SharedPool& with_own_fence() const { return pools_[1]; }
  const SharedPool& with_drivers_fence() const { return pools_[2]; }

  // The calling thread's next fence, or free in the custom pool, first calls `function`. Null
  // cancels that. Returns whether an earlier one was still waiting.
  static bool interrupt_next_callback(Interruption function, void* data);

  // Each pool must serve a child, whatever the parent's threads were doing with it.
  void use_in_child() const;
  // Once all blocks are freed: nothing may be left in a pool, or taken from a provider.
  void destroy();

 private:
  SharedPool& add(ompmem_pool handle, ompmem_kind kind);
  SharedPool& create(ompmem_provider provider, const ompmem_pool_config& config, ompmem_kind kind);
  void create_nested(ompmem_pool outer);

  std::vector<SharedPool> pools_;
  ompmem_pool limited_ = nullptr;
  void* buffer_ = nullptr;
  std::atomic<size_t> custom_bytes_{0}, traced_bytes_{0};
};

// Creates a pool, and destroys it with a block in it.
void use_passing_pool(Choices& choices);

}  // namespace ompmem::stress
