#pragma once

#include "libgomp/objects/provider.h"

namespace ompmem::objects {

// How a pool gets its blocks: from a heap, or from the user's operations. Arguments have been
// checked, and each failure sets the thread's error.
class Divider {
 public:
  struct Request {
    size_t size;
    size_t alignment;
    bool zeroed;
    const void* caller;
  };
  virtual ompmem_status allocate(const Request& request, void*& block) = 0;
  virtual ompmem_status free(void* block, const void* caller) = 0;

  // Gives a block that size without a copy, and returns its address; or null.
  virtual void* resize(void* /*block*/, size_t /*size*/, size_t /*alignment*/) { return nullptr; }

  virtual ompmem_status reserve(size_t size, bool survives_trim) = 0;
  virtual ompmem_status trim() = 0;

  // `stats` has its fences and pending bytes already.
  virtual ompmem_status count(ompmem_pool_stats& stats) = 0;

  // While tracing: whether its blocks lie in others, which are counted already.
  virtual bool is_nested() const = 0;

  // From now on only the thread that closes the pool is at work in it.
  virtual void begin_close() {}
  virtual ompmem_status close() = 0;

 protected:
  ~Divider() = default;
};

}  // namespace ompmem::objects
