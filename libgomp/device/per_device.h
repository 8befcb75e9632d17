#pragma once

#include "libgomp/support/mutex.h"

namespace ompmem::device {

inline constexpr int kMostDevices = 64;

// An answer for each device, found at first use. Finding one may open libraries, which takes the
// loader's lock, so no thread waits for another's search: the first to finish publishes its answer.
template <class Answer>
class PerDevice {
 public:
  template <class Find>
  const Answer& get(int device, Find find) {
    if (!known_[device].done()) {
      const Answer found = find(device);
      known_[device].run([&] { answers_[device] = found; });
    }
    return answers_[device];
  }

 private:
  Once known_[kMostDevices];
  Answer answers_[kMostDevices] = {};
};

}  // namespace ompmem::device
