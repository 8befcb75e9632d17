#pragma once

namespace ompmem::hsa {

// The runtime carries out a prefetch later, and asserts that the range is still mapped.
void wait_for_prefetches();

}  // namespace ompmem::hsa
