#include "libgomp/mapping/device_numbers.h"

#include <algorithm>

#include "libgomp/device/usm_ranges.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/message.h"

namespace ompmem::mapping {
namespace {

// A routine's host is a construct's default device.
enum : int { kRoutinesHost = -1, kNoDeviceClause = -1, kConstructsHost = -2, kInvalidDevice = -4 };

}  // namespace

int device_meant(int number, Numbering numbering, std::span<const void* const> addresses) {
  if (number >= 0) return number;
  const bool is_construct = numbering == Numbering::kConstruct;
  if (number == runtimes::kOmpDefaultDevice || (is_construct && number == kNoDeviceClause))
    return runtimes::default_device();
  const bool is_known =
      number == (is_construct ? kConstructsHost : kRoutinesHost) || number == kInvalidDevice;
  static constinit std::atomic<bool> has_reported{false};
  if (!is_known && std::ranges::any_of(addresses, device::usm_ranges::contains) &&
      !has_reported.exchange(true))
    report_error(
        "device number %d is unknown to this ompmem, so unified shared memory that is used with it "
        "may be copied and overwritten; use a number from 0 up, or a newer ompmem",
        number);
  return number;
}

}  // namespace ompmem::mapping
