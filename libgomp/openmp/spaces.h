// The handles of OpenMP 6.0's memory spaces for chosen devices. A handle holds all that it means,
// so equal requests give equal handles and none is ever destroyed.
#pragma once

#include <optional>

#include "libgomp/openmp/abi.h"
#include "libgomp/support/memory_kind.h"

namespace ompmem::openmp {

using DeviceSet = uint64_t;  // Bit N stands for device N. The host is not in it.

struct ChosenSpace {
  static constexpr int kMostDevices = 48;

  DeviceSet devices = 0;
  bool has_host = false;
  MemoryClass memory_class = MemoryClass::kDefault;

  constexpr SpaceHandle handle() const {
    return kTag << kTagShift | SpaceHandle{has_host} << kHostShift |
           static_cast<SpaceHandle>(memory_class) << kMostDevices | devices;
  }

  static constexpr std::optional<ChosenSpace> of(SpaceHandle handle) {
    const ChosenSpace space{handle & ((DeviceSet{1} << kMostDevices) - 1),
                            (handle >> kHostShift & 1) != 0,
                            static_cast<MemoryClass>(handle >> kMostDevices & 3)};
    if (space.handle() != handle || (space.devices == 0 && !space.has_host)) return std::nullopt;
    return space;
  }

 private:
  static constexpr int kHostShift = kMostDevices + 2;
  static constexpr int kTagShift = kHostShift + 2;
  static constexpr SpaceHandle kTag = 0x6d7;
};

}  // namespace ompmem::openmp
