// libgomp's devices.
//
// libgomp counts them once, at the first question. An offload image that registers later loses its
// `requires`, and some of libgomp's plugins end the program when their vendor has no GPU. So until
// a question can do neither, the answers are a prediction: the GPUs that our plugins see, of each
// vendor whose plugin libgomp has.
#pragma once

#include <optional>

#include "libgomp/plugins/plugins.h"

namespace ompmem::device {

struct LibgompDevice : plugins::TheirDevice {
  bool defers;  // Without this, libgomp ignores nowait on a target region.
};

// These load the drivers.
int count_in_libgomp();
std::optional<LibgompDevice> libgomp_device(int number);

// Whether those answers are libgomp's own, and so will never change.
bool libgomps_are_final();

}  // namespace ompmem::device
