#pragma once

#include <ompmem.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ompmem::pool {

// Keeps freed blocks from a heap until they are safe to reuse. The heap holds no lock when it
// calls.
class PendingFrees {
 public:
  size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

  // The heap is about to grow for a request of this size.
  virtual void release_for(size_t size) = 0;

  // For another heap's shortage: releases what needs neither a user's code nor a wait for a stream.
  // False if that is nothing.
  virtual bool collect() = 0;

  // Repeats `attempt`, which returns whether memory is still short, while waiting releases blocks.
  // Others may take and free them for ever, so only so many rounds go beyond what is pending now.
  // Returns the error of a wait that ended it.
  template <class Attempt>
  ompmem_status wait_while(Attempt attempt) {
    constexpr size_t kSpareRounds = 8;
    for (size_t rounds = markers_ + kSpareRounds;; --rounds) {
      const uint64_t seen = releases_;
      if (!attempt() || rounds == 0) return OMPMEM_SUCCESS;
      const ompmem_status status = bytes() != 0 ? wait_beyond(seen) : OMPMEM_SUCCESS;
      if (releases_ == seen) return status;
    }
  }

 protected:
  ~PendingFrees() = default;

  // Until releases_ is no longer `seen`, or nothing is left to wait for.
  virtual ompmem_status wait_beyond(uint64_t seen) = 0;

  std::atomic<size_t> bytes_{0};
  std::atomic<uint64_t> releases_{0};  // Rises whenever any thread has released blocks.
  std::atomic<size_t> markers_{0};     // Blocks that may each need a wait of their own.
};

}  // namespace ompmem::pool
