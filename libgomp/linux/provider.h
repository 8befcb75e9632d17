#pragma once

#include "libgomp/linux/allocator.h"

namespace ompmem::backend {

// Offers one kind of the backend's memory to a heap, with the policy that suits its source.
class KindProvider final : public pool::Provider {
 public:
  explicit constexpr KindProvider(Kind kind) : kind_(kind) {}

  pool::Policy policy() override;
  pool::Outcome acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) override;
  bool release(const pool::Region& region) override;
  pool::Outcome resize(pool::Region& region, size_t size, size_t alignment) override;
  void zero(void* memory, size_t size) override;
  void copy(void* to, const void* from, size_t size) override;
  unsigned consumes() const override;
  unsigned lacks() const override;
  bool survives_fork() const override { return kind_ == Kind{}; }
  void disown(pool::Region& region) override;

 private:
  Kind kind_;
};

}  // namespace ompmem::backend
