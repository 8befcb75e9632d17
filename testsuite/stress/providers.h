// The model's providers, and the memory behind the operations that it gives to ompmem.
#pragma once

#include <ompmem.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "testsuite/stress/choices.h"

namespace ompmem::stress {

// The pieces that ompmem holds. Each must come back once, with its size.
class Ledger {
 public:
  void add(const void* memory, size_t size);
  void remove(const void* memory, size_t size);
  size_t bytes() const { return bytes_; }

 private:
  std::mutex mutex_;
  std::vector<ompmem_range> pieces_;
  std::atomic<size_t> bytes_{0};
};

// The state of a custom provider or pool: where it gets its memory, and what it has handed out.
struct Backing {
  enum Origin { kMalloc, kOmpAlloc, kPool, kProvider };

  static ompmem_status take(void* state, size_t size, size_t alignment, void** memory);
  static ompmem_status give(void* state, void* memory, size_t size);
  static void destroy(void* state);

  Origin origin = kMalloc;
  ompmem_pool pool = nullptr;
  ompmem_provider provider = nullptr;
  bool ignores_alignment = false;
  Ledger ledger;
  bool destroyed = false;
};

// A built-in, custom or buffer provider, perhaps under the tracing adaptor, for one pool.
class Provider {
 public:
  // With `outer`, it is a custom provider that takes its memory from that pageable pool.
  void open(Choices& choices, ompmem_pool outer);
  // The provider lives on until its pool is gone.
  void destroy_handle();
  // Once the pool is gone, all its memory must have come back.
  void close();

  // Only while no other thread can reach the pool.
  void require_holds(size_t reserved_bytes, size_t limit) const;
  bool may_have_given(const char* address, size_t size) const;

  ompmem_provider handle() const { return handle_; }
  ompmem_kind kind() const { return kind_; }
  bool may_run_out() const { return kind_ == OMPMEM_KIND_PINNED || buffer_; }

 private:
  void open_builtin(Choices& choices);
  void open_custom(Choices& choices, ompmem_pool outer);
  void open_buffer(Choices& choices);
  void add_tracing();

  ompmem_provider handle_ = nullptr;
  ompmem_kind kind_ = OMPMEM_KIND_PAGEABLE;
  bool is_custom_ = false, is_traced_ = false;
  Backing backing_;
  Ledger traced_;
  char* buffer_ = nullptr;
  size_t buffer_size_ = 0;
};

}  // namespace ompmem::stress
