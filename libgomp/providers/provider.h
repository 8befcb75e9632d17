// What every provider has besides its operations: a kind of memory, a handle, and the regions that
// it has lent to users.
#pragma once

#include <optional>

#include "libgomp/pool/provider.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/handle_table.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/memory_kind.h"
#include "libgomp/support/mutex.h"

namespace ompmem::providers {

// Checks what a user has said, and gives a device only to memory that has one.
std::optional<MemoryKind> resolve_kind(ompmem_kind kind, int device);

// 0 stands for the default, and passes.
ompmem_status check_alignment(size_t alignment);
ompmem_status check_size(size_t size);

class Provider : public pool::Provider {
 public:
  // Null, with the thread's error set, for a handle that is none.
  static Provider* find(Handle handle);

  // Takes a built-in provider or a new one; null if there was no memory for it.
  static ompmem_status publish(Provider* provider, Handle& handle);
  ompmem_status withdraw();

  // It starts with one reference, which is its handle's.
  void retain() { ++references_; }
  void drop();

  const MemoryKind& kind() const { return kind_; }

  // Makes the failure of a request for `size` bytes the thread's last error.
  Failure describe(Failure failure, size_t size) const;

  Failure zero(void* memory, size_t size) override;
  Failure copy(void* to, const void* from, size_t size) override;
  bool survives_fork() const final { return kind_.is_pageable(); }

  // For users who take its memory themselves.
  ompmem_status lend(size_t size, size_t alignment, void*& memory);
  ompmem_status take_back(void* memory);
  static const Provider* lender_of(const void* address, ompmem_range& region);

  static void on_fork(ForkPhase phase);

  bool is_builtin() const { return is_builtin_; }

 protected:
  explicit Provider(const MemoryKind& kind, bool is_builtin = false)
      : kind_(kind), is_builtin_(is_builtin) {}
  ~Provider() = default;

  // Frees the object, once nothing uses it.
  virtual void destroy() {}

  // Guards the records of all providers.
  static Mutex mutex;

  MemoryKind kind_;
  Handle handle_ = 0;

 private:
  bool is_builtin_;
  std::atomic<size_t> references_{1};
};

// Passes every operation on to another provider, whose memory is of the same kind.
class Adaptor : public Provider {
 public:
  pool::Policy policy() override { return inner_->policy(); }
  Failure zero(void* memory, size_t size) final { return inner_->zero(memory, size); }
  Failure copy(void* to, const void* from, size_t size) final {
    return inner_->copy(to, from, size);
  }
  size_t padding_for(size_t size, size_t alignment) const final {
    return inner_->padding_for(size, alignment);
  }
  bool is_finalised() const final { return inner_->is_finalised(); }
  void disown(pool::Region& region) final { inner_->disown(region); }

 protected:
  Adaptor() : Provider({}) {}
  ~Adaptor() = default;
  void wrap(Provider& inner) { kind_ = (inner_ = &inner)->kind(); }

  Provider* inner_ = nullptr;
};

// Null if there is no memory. Device memory is released at exit, after a call of `before_release`.
Provider* create_builtin(const MemoryKind& kind, void (*before_release)());
ompmem_status refuse_late_request(int device);

ompmem_status create_custom(const ompmem_provider_ops& ops, void* state, const MemoryKind& kind,
                            Handle& handle);
ompmem_status create_buffer(void* buffer, size_t size, const MemoryKind& kind, Handle& handle);
ompmem_status create_logging(Provider& inner, ompmem_provider_tracer tracer, void* data,
                             Handle& handle);

}  // namespace ompmem::providers
