#pragma once

#include "libgomp/linux/allocator.h"
#include "libgomp/support/size_text.h"

namespace ompmem::linux {

// What providers consume and lack.
enum Resource : unsigned { kMemory = 1, kPinning = 2, kDeviceMemory = 4 };

// What suits memory that is as slow to get as a driver's, or as quick as a mapping under that
// limit.
pool::Policy policy_for(bool from_driver, size_t limit = kUnlimited);

// Offers one kind of the backend's memory to a heap, with the policy that suits its source.
class KindProvider final : public pool::Provider {
 public:
  explicit constexpr KindProvider(Kind kind) : kind_(kind) {}

  pool::Policy policy() override;
  pool::Outcome acquire(pool::Region& region, size_t size, size_t alignment, bool zeroed) override;
  bool release(const pool::Region& region) override;
  pool::Outcome resize(pool::Region& region, size_t size, size_t alignment) override;
  bool zero(void* memory, size_t size) override;
  bool copy(void* to, const void* from, size_t size) override;
  unsigned consumes() const override;
  unsigned lacks() const override;
  bool survives_fork() const override { return kind_.is_pageable(); }
  void disown(pool::Region& region) override;

 private:
  Kind kind_;
};

}  // namespace ompmem::linux
