// libgomp's devices.
//
// libgomp counts them once, at the first question. An offload image that registers later loses its
// `requires`, and some of libgomp's plugins end the program when their vendor has no GPU. So until
// a question can do neither, the answers are a prediction: the GPUs that our plugins see, of each
// vendor whose plugin libgomp has.
#pragma once

#include <optional>

#include "libgomp/plugins.h"

namespace ompmem {

struct OffloadDevice : TheirDevice {
  bool defers;  // Without this, libgomp ignores nowait on a target region.
};

// These load the drivers.
int offload_device_count();
std::optional<OffloadDevice> offload_device(int number);

// Whether those answers are libgomp's own, and so will never change.
bool offload_devices_are_final();

}  // namespace ompmem
