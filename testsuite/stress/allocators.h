// The model's allocators: what each was told to be, and how long it lives.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "testsuite/stress/choices.h"
#include "testsuite/stress/entry_points.h"
#include "testsuite/stress/pools.h"

namespace ompmem::stress {

inline constexpr auto kRelaxed = std::memory_order_relaxed;

// The record outlives the allocator, as blocks may.
struct Allocator {
  Handle handle = kNullAllocator;
  size_t alignment = 16;
  bool pinned = false;
  size_t pool_size = 0;       // 0 if it has none.
  Allocator* next = nullptr;  // Its fallback.
  bool aborts = false;

  std::unique_ptr<Pool> pool;  // If it is a pool of <ompmem.h>, which has no fallback.
  Allocator* outer = nullptr;  // The pool that this pool is nested in.

  // Threads take turns at a pool, so that each outcome is determined, unless it is contested. Then
  // `charged` is a lower bound, and is exact only when the pool is at rest.
  bool contested = false;
  std::mutex turn;
  std::atomic<size_t> charged{0};

  std::atomic<unsigned> leases{1};
  std::atomic<bool> retired{false};  // It is being destroyed, or has been.
};

// Keeps an allocator from being destroyed; the last to end destroys it. Leases do not order their
// holders, which would hide the runtime's races from ThreadSanitizer.
class Lease {
 public:
  Lease() = default;
  explicit Lease(Allocator* allocator);  // Empty if that has been destroyed.
  Lease(Lease&& other) noexcept { std::swap(allocator_, other.allocator_); }
  Lease& operator=(Lease&& other) noexcept {
    std::swap(allocator_, other.allocator_);
    return *this;
  }
  ~Lease();

  Allocator* get() const { return allocator_; }
  Handle handle() const { return allocator_ ? allocator_->handle : kNullAllocator; }

 private:
  Allocator* allocator_ = nullptr;
};

// The allocators that all threads choose from.
class Allocators {
 public:
  explicit Allocators(bool single_threaded);
  ~Allocators();

  Allocator& ordinary() { return *predefined_[0]; }
  Lease pick(Choices& choices);
  // Creates one with random traits or a random pool, and gives up another.
  void replace_one(Choices& choices);

 private:
  Allocator& new_record();
  Allocator& create(Choices& choices);
  Allocator& create_pool(Choices& choices);
  Allocator& add_pool(std::unique_ptr<Pool> pool);

  bool single_threaded_;
  std::mutex records_mutex_;
  std::deque<Allocator> records_;
  std::deque<Allocator*> predefined_;
  std::atomic<Allocator*> created_[12] = {};
};

}  // namespace ompmem::stress
