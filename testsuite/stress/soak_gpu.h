// The soak's use of the simulated CUDA driver. Work in a stream reads a freed block until it
// completes, and the driver counts a violation if the block is reused or unmapped before then.
#pragma once

#include <cstddef>
#include <cstdint>

#include "testsuite/stress/choices.h"

namespace ompmem::stress {

// Whether the process pins with the simulated driver. A forked child does not.
bool on_simulated_gpu();

// Makes pinned memory as scarce as it is under a lock limit.
void limit_gpu_pinning(size_t bytes);
// Once all is freed and trimmed.
void require_gpu_clean();

// One worker's stream and device blocks.
class GpuStream {
 public:
  GpuStream();

  void start_reading(void* block, size_t size) const;
  void read_and_free(void* block, size_t size) const;
  void complete() const;

  // Allocates, reallocates or frees a block of the device's pools.
  void change_scratch(Choices& choices);
  void free_all();

 private:
  struct Scratch {
    void* address = nullptr;
    size_t size = 0;
    uint64_t stamp = 0;  // In its first word.
  };

  void* stream_ = nullptr;
  Scratch scratch_[8];
};

}  // namespace ompmem::stress
