// The runtime reads HSA_XNACK once, when it starts. From GCC 15 on, the constructor of an offload
// image sets that variable if its code needs a value, but it runs after the program's own.
#pragma once

namespace ompmem::hsa {

// Before the runtime is loaded: sets the variable as the constructor of a loaded image is going to.
void set_xnack_for_images();

}  // namespace ompmem::hsa
