// Makes the runtime's calls of mmap, mremap and mlock fail at random.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompmem::stress::faults {

enum Call { kMmap, kMremap, kMlock, kCalls };

// Both concern the calling thread.
void start(uint64_t seed);
void stop();

size_t injected(Call call);
size_t injected_in_this_thread();

}  // namespace ompmem::stress::faults
