#include "libgomp/offload/progress.h"

#include <atomic>
#include <cstdint>

#include "libgomp/support/message.h"

namespace ompmem::offload {
namespace {

constexpr unsigned kTargetUsed = 0x200;

constinit std::atomic<unsigned> required{0};
constinit std::atomic<unsigned> hidden{0};
constinit std::atomic<bool> is_known{false};
constinit std::atomic<bool> has_device_memory{false};
constinit std::atomic<bool> is_counting{false};

}  // namespace

// From GCC 13 on, the high half of the version is 2 or more, and the image starts with the mask.
// An OpenACC image's is 0.
std::optional<unsigned> requirements_of(unsigned version, const void* image) {
  if (version >> 16 < 2) return std::nullopt;
  return *static_cast<const uintptr_t*>(image);
}

void note_image(unsigned version, const void* image) {
  const unsigned mask = requirements_of(version, image).value_or(kTargetUsed);
  if (mask == 0) return;
  required |= mask & ~kTargetUsed;
  if (!is_known.exchange(true) && requires_shared_memory() && has_device_memory)
    report_notice(
        "device memory was allocated before the program's `requires` was known, so target regions "
        "may be unable to use it, or ignore the requirement; allocate it in main or later");
}

bool knows_requirements() { return is_known; }

void note_device_memory() { has_device_memory = true; }

unsigned requirements() { return required; }

bool requires_shared_memory() { return (required & (kUnifiedSharedMemory | kSelfMaps)) != 0; }

void note_hidden_requirement() { hidden = kUnifiedSharedMemory; }

unsigned hidden_requirements() { return hidden; }

void note_counting() {
  if (!counts_devices()) is_counting = true;
}

bool counts_devices() { return is_counting.load(std::memory_order_relaxed); }

}  // namespace ompmem::offload
