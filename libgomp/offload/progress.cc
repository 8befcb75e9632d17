#include "libgomp/offload/progress.h"

#include <atomic>
#include <cstdint>

namespace ompmem::offload {
namespace {

constexpr unsigned kUnifiedSharedMemory = 0x20, kTargetUsed = 0x200, kSelfMaps = 0x400;

constinit std::atomic<unsigned> required{0};
constinit std::atomic<bool> is_registered{false};
constinit std::atomic<bool> is_counting{false};

}  // namespace

// From GCC 13 on, the high half of the version is 2 or more, and the image starts with the mask.
void note_image(unsigned version, const void* image) {
  if (version >> 16 >= 2) required |= *static_cast<const uintptr_t*>(image) & ~kTargetUsed;
  is_registered = true;
}

bool has_image() { return is_registered; }

unsigned requirements() { return required; }

bool requires_shared_memory() { return (required & (kUnifiedSharedMemory | kSelfMaps)) != 0; }

void note_counting() {
  if (!counts_devices()) is_counting = true;
}

bool counts_devices() { return is_counting.load(std::memory_order_relaxed); }

}  // namespace ompmem::offload
