// ompmem run --gpu-per-rank
#pragma once

namespace ompmem::tools {

// Hides all visible GPUs but this rank's from the program, or says why it does not.
void keep_own_gpu();

}  // namespace ompmem::tools
