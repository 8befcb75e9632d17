// The little that the pool needs from the operating system.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>

namespace ompmem {

#ifdef OMPMEM_CHECKER
inline constexpr bool kHasChecker = true;
#else
inline constexpr bool kHasChecker = false;
#endif

// Every module is told of one phase before any is told of the next. Only the child has the third,
// and holds no lock in it.
enum class ForkPhase { kLock, kUnlock, kRepair };

// Makes every running thread of the process execute a full memory barrier, so that their own
// code needs none. False where the kernel does not offer that.
bool barrier_on_all_threads();
bool has_barrier();

// Lets other threads run for a moment, whatever their priority.
void nap();

// Whether the main thread has ended, and left only the calling one.
bool is_last_thread();

using Milliseconds = int64_t;
Milliseconds coarse_now();  // Never 0.

size_t system_page_size();

// Whether the aligned word there can be read without a fault.
bool is_readable(const void* address);

class KeepErrno {
 public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno&) = delete;
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

}  // namespace ompmem
