#include "libgomp/pointers/affinity.h"

#include <numeric>
#include <tuple>

#include "libgomp/device/table.h"
#include "libgomp/heaps/blocks.h"
#include "libgomp/pointers/query.h"

namespace ompmem::pointers {
namespace {

ompmem_status weigh(std::span<const ompmem_range> data, std::span<size_t> held) {
  for (const ompmem_range& range : data) {
    if (!range.address || range.size == 0) continue;
    ompmem_pointer_info info;
    if (const ompmem_status status = describe(range.address, info)) return status;
    for (int device = 0; device < static_cast<int>(held.size()); ++device)
      if (info.device != OMPMEM_HOST ? info.device == device
                                     : device::is_mapped_on(device, range.address))
        held[device] += std::min(range.size, SIZE_MAX - held[device]);
  }
  return OMPMEM_SUCCESS;
}

}  // namespace

ompmem_status allocate_near(size_t size, std::span<const ompmem_range> data, int preferred,
                            const void* caller, void*& block, int& device) {
  const int count = device::gpu_count();
  const std::optional<int> favourite = device::resolve(preferred, count);
  if (!favourite) return last_status();
  size_t held[device::kMostDevices] = {};
  if (const ompmem_status status = weigh(data, std::span(held, count))) return status;
  const bool wants_device = *favourite != OMPMEM_HOST || std::ranges::max(held) != 0;
  int numbers[device::kMostDevices];
  const std::span<int> order(numbers, wants_device ? count : 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::ranges::greater{}, [&](int number) {
    return std::tuple(held[number], number == *favourite, -number);
  });
  const auto try_on = [&](const MemoryKind& kind) {
    heaps::Pool* pool = heaps::Pool::builtin(kind);
    if (!pool) return last_status();
    const heaps::Request request{.size = size,
                                 .alignment = 1,
                                 .zeroed = false,
                                 .caller = caller,
                                 .has_fallback = !kind.pinned};
    const pool::Allocation made = size != 0 ? heaps::allocate(*pool, request) : pool::Allocation{};
    if (made.failure) return pool->provider().describe(made.failure, size).status;
    block = made.block;
    device = kind.device;
    return OMPMEM_SUCCESS;
  };
  for (const int number : order)
    if (try_on({Space::kDevice, false, number}) == OMPMEM_SUCCESS) return OMPMEM_SUCCESS;
  return try_on({.pinned = true});
}

}  // namespace ompmem::pointers
