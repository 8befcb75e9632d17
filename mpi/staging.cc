#include "mpi/staging.h"

#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace ompmem::mpi {
namespace {

// No driver puts memory in the heap that ends at the program break, which is where malloc takes
// small blocks. Asking one would cost as much as a tenth of a collective on such a block.
constinit uintptr_t first_break = UINTPTR_MAX;

uintptr_t program_break() { return reinterpret_cast<uintptr_t>(sbrk(0)); }

[[gnu::constructor]] void note_first_break() { first_break = program_break(); }

bool is_below_break(const void* address) {
  const auto value = reinterpret_cast<uintptr_t>(address);
  return value >= first_break && value < program_break();
}

}  // namespace

Place place_of(const void* address) {
  if (is_below_break(address)) return {};
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  if (ompmem_query(address, &info) != OMPMEM_SUCCESS) return {OMPMEM_KIND_DEVICE};
  return {info.kind, info.device};
}

ompmem_status find_device_near(std::span<const ompmem_range> data, int preferred, int& device) {
  void* nothing = nullptr;
  return ompmem_alloc_near(0, data.data(), data.size(), preferred, &nothing, &device);
}

void prefer_pinning_through(int device) {
  static constinit std::atomic<bool> is_settled = false;
  static constinit pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  if (device == OMPMEM_HOST || is_settled.load(std::memory_order_acquire)) return;
  pthread_mutex_lock(&mutex);
  int default_device = OMPMEM_HOST;
  if (!is_settled && device != 0 &&
      find_device_near({}, OMPMEM_DEFAULT_DEVICE, default_device) == OMPMEM_SUCCESS &&
      default_device == 0) {
    omp_set_default_device(device);  // libompmem has it, even in a program without OpenMP.
    ompmem_pinned_backend();         // Chooses, unless an earlier request has.
    omp_set_default_device(0);
  }
  is_settled.store(true, std::memory_order_release);
  pthread_mutex_unlock(&mutex);
}

ompmem_status allocate_in(Place place, size_t size, void** block) {
  ompmem_pool pool = nullptr;
  const ompmem_status status = ompmem_get_pool(place.kind, place.device, &pool);
  return status == OMPMEM_SUCCESS ? ompmem_pool_alloc(pool, size, block) : status;
}

ompmem_status StagingBuffer::allocate(size_t size, bool may_pin) {
  release();
  if (size == 0 || (may_pin && allocate_in({OMPMEM_KIND_PINNED}, size, &block_) == OMPMEM_SUCCESS))
    return OMPMEM_SUCCESS;
  return allocate_in({OMPMEM_KIND_PAGEABLE}, size, &block_);
}

void StagingBuffer::release() {
  if (block_) ompmem_free(std::exchange(block_, nullptr));
}

}  // namespace ompmem::mpi
