// Which addresses are unified shared memory, and which of libgomp's devices have been told so.
//
// Telling a device, with omp_target_associate_ptr, opens it, and that would break a later OpenACC
// construct. So a range is associated only when an OpenMP construct is about to use the device.
#pragma once

#include <atomic>
#include <cstddef>

#include "libgomp/plugins/plugins.h"

namespace ompmem::device::usm_ranges {

[[gnu::visibility("hidden")]] extern constinit std::atomic<size_t> count;

inline bool any() { return count.load(std::memory_order_relaxed) != 0; }

bool contains(const void* address);

// All devices of the plugin share the range.
bool add(void* base, size_t size, const Plugin& plugin);

// Disassociates the range from every device. False, once exit has begun: libgomp may be closing
// its devices.
bool remove(void* base);

// One of libgomp's devices. USM of another vendor is ordinary memory to it.
class Device {
 public:
  // False for the host, and for a number that is no device's.
  explicit Device(int number);
  explicit operator bool() const { return type_ != kNoType; }
  int number() const { return number_; }
  bool defers() const { return defers_; }

  bool shares(const void* address, size_t size = 1) const;

  // Makes libgomp translate every address in the ranges that it shares to itself.
  void associate_ranges() const;

 private:
  static constexpr int kNoType = -1;
  int number_;
  int type_ = kNoType;
  bool defers_ = false;
};

// Keeps every range from being released meanwhile. Device::associate_ranges() must not be called.
class [[nodiscard]] Pin {
 public:
  Pin();
  Pin(const Pin&) = delete;
  ~Pin();
};

void forget_in_child();

}  // namespace ompmem::device::usm_ranges
