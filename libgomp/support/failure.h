#pragma once

#include <ompmem.h>

#include <cstdint>

namespace ompmem {

// What heaps consume, and a failed request lacks. Device N's memory is kFirstDevice + N.
enum Resource : uint8_t { kNoResource, kHostMemory, kPinnedMemory, kFirstDevice };

// Why a request failed; false if it did not. Most failures are retried or fall back, so they are
// put into words only once they reach the user.
struct Failure {
  enum class Cause : uint8_t {
    kDescribed,  // The thread's last error says it already.
    kRecords,    // The metadata arena is exhausted.
    kSource,     // The kernel or a driver refused.
    kLockLimit,
    kPinnedLimit,
    kCgroup,
    kMachine,
    kPoolSize,
    kMappings,  // vm.max_map_count
    kRepeated,  // As the request before, which has been explained.
  };

  // From what fail() returns, too.
  constexpr Failure(ompmem_status status = OMPMEM_SUCCESS, Cause cause = Cause::kDescribed,
                    Resource lacking = kNoResource, int error_number = 0)
      : status(status),
        cause(cause),
        lacking(lacking),
        error_number(static_cast<int16_t>(error_number)) {}

  // Fallbacks keep ordinary memory busy, and it is not worth trimming for a limit on pinning.
  static constexpr Failure shortage(Cause cause, int error_number = 0) {
    const bool is_of_pinning = cause == Cause::kLockLimit || cause == Cause::kPinnedLimit;
    return {OMPMEM_ERROR_OUT_OF_MEMORY, cause, is_of_pinning ? kPinnedMemory : kHostMemory,
            error_number};
  }

  explicit operator bool() const { return status != OMPMEM_SUCCESS; }

  // Worth another try with less, or after giving memory back.
  bool is_shortage() const { return status == OMPMEM_ERROR_OUT_OF_MEMORY; }

  ompmem_status status;
  Cause cause;
  Resource lacking;
  int16_t error_number;  // The kernel's errno, or 0.
};

using Cause = Failure::Cause;
inline constexpr Failure kNoRecords = Failure::shortage(Cause::kRecords);
inline constexpr Failure kRefused{OMPMEM_ERROR_DRIVER, Cause::kSource};

}  // namespace ompmem
