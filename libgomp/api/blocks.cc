// The entry points that allocate, free and describe blocks.
#include "libgomp/openmp/blocks.h"

#include <cstring>

#include "libgomp/api/arguments.h"
#include "libgomp/heaps/blocks.h"
#include "libgomp/heaps/fast_path.h"
#include "libgomp/openmp/checks.h"
#include "libgomp/pointers/affinity.h"
#include "libgomp/pointers/query.h"
#include "libgomp/support/driver_scope.h"

using namespace ompmem;
using namespace ompmem::api;
using namespace ompmem::heaps;

namespace {

ompmem_status store(const Pool& pool, pool::Allocation made, size_t size, void** block) {
  if (made.block) *block = made.block;
  return pool.provider().describe(made.failure, size).status;
}

[[gnu::noinline]] ompmem_status allocate(ompmem_pool pool, size_t size, void** block,
                                         const void* caller, size_t alignment = 1,
                                         bool zeroed = false) {
  if (const ompmem_status status = clear(block, "block")) return status;
  return with(pool, [&](Pool& it) {
    if (!is_power_of_two(alignment))
      return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "the alignment is %zu, but must be a power of two",
                  alignment);
    if (size == 0) return OMPMEM_SUCCESS;
    return store(it, heaps::allocate(it, {size, alignment, zeroed, caller}), size, block);
  });
}

// Runs `action` on the live block that starts there, which must be of `only` if that is given.
template <class Action>
ompmem_status with_block(const void* address, const Pool* only, Action action) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  const LiveBlock block = locate(address, only);
  if (block.address == address && is_live(block, true)) return action(block);
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
              "%p is not the start of a live block of %s; pass the address that the allocation "
              "returned, and free it once",
              address, only ? "this pool" : "any pool");
}

ompmem_status check_and_release(const LiveBlock& block, const void* caller,
                                const Marker* marker = nullptr) {
  openmp::check_freeing_allocator(block, openmp::kNullAllocator, caller);
  return release(block, caller, marker);
}

ompmem_status free_block(const Pool* only, void* address, const void* caller) {
  if (!address) return OMPMEM_SUCCESS;
  return with_block(address, only,
                    [=](const LiveBlock& block) { return check_and_release(block, caller); });
}

[[gnu::noinline]] ompmem_status free_in(ompmem_pool pool, void* address, const void* caller) {
  if (free_start_by_span(address, in_pool(address_of(pool)))) return OMPMEM_SUCCESS;
  return with(pool, [=](Pool& it) { return free_block(&it, address, caller); });
}

[[gnu::noinline]] ompmem_status free_in_any(void* address, const void* caller) {
  return free_start_by_span(address, kInAnyPool) ? OMPMEM_SUCCESS
                                                 : free_block(nullptr, address, caller);
}

// `mark(plugin, ordinal, marker)` calls the hook that `hook` names.
template <class Hook, class Mark>
ompmem_status free_after(void* address, const void* caller, const char* what, Hook hook,
                         Mark mark) {
  if (!address) return OMPMEM_SUCCESS;
  return with_block(address, nullptr, [&](const LiveBlock& block) {
    Marker marker{device_at_work(block.pool->kind()).value_or(PluginDevice{})};
    PluginDevice& device = marker.device;
    const auto can = [&](const Plugin* it) {
      return it && it->device_count != 0 && it->*hook && it->test_marker;
    };
    for (const Plugin& other : plugins::loaded().usable)
      if (!can(device.plugin)) device = {&other, 0};
    if (!can(device.plugin))
      return fail(OMPMEM_ERROR_UNSUPPORTED,
                  "no GPU driver here knows %s; wait for the work, then call ompmem_free", what);
    {
      const DriverScope scope;
      if (!mark(*device.plugin, device.ordinal, marker.place))
        return device.plugin->fail(device.ordinal, "mark the end of that work");
    }
    return check_and_release(block, caller, &marker);
  });
}

}  // namespace

OMPMEM_EXPORT ompmem_status ompmem_pool_alloc(ompmem_pool pool, size_t size, void** block) {
  if (block && (*block = allocate_cached(address_of(pool), size))) [[likely]]
    return OMPMEM_SUCCESS;
  return allocate(pool, size, block, OMPMEM_CALLER);
}

OMPMEM_EXPORT ompmem_status ompmem_pool_aligned_alloc(ompmem_pool pool, size_t alignment,
                                                      size_t size, void** block) {
  if (block && pool::comes_with_class(alignment) &&
      (*block = allocate_cached(address_of(pool), pool::last_byte(size, alignment) + 1))) [[likely]]
    return OMPMEM_SUCCESS;
  return allocate(pool, size, block, OMPMEM_CALLER, alignment);
}

OMPMEM_EXPORT ompmem_status ompmem_pool_calloc(ompmem_pool pool, size_t count, size_t size,
                                               void** block) {
  size = saturating_product(count, size);
  if (block && clears_by_memset(address_of(pool)) &&
      (*block = allocate_cached(address_of(pool), size))) [[likely]]
    return memset(*block, 0, size), OMPMEM_SUCCESS;
  return allocate(pool, size, block, OMPMEM_CALLER, 1, true);
}

OMPMEM_EXPORT ompmem_status ompmem_pool_realloc(ompmem_pool pool, size_t size, void** address) {
  const void* const caller = OMPMEM_CALLER;
  if (!address || !*address) return allocate(pool, size, address, caller);
  return with(pool, [&](Pool& it) {
    return with_block(*address, &it, [&](const LiveBlock& block) {
      if (size == 0) {
        const ompmem_status status = check_and_release(block, caller);
        if (!status) *address = nullptr;
        return status;
      }
      if (!block.is_allocators())
        return store(it, reallocate(block, it, {size, 1, false, caller}), size, address);
      void* resized = openmp::reallocate(*address, size, openmp::kNullAllocator,
                                         openmp::kNullAllocator, caller);
      if (!resized)
        return fail(OMPMEM_ERROR_OUT_OF_MEMORY,
                    "the block's OpenMP allocator has no room for %zu bytes; free some blocks",
                    size);
      *address = resized;
      return OMPMEM_SUCCESS;
    });
  });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_usable_size(ompmem_pool pool, const void* address,
                                                    size_t* size) {
  if (const ompmem_status status = clear(size, "size")) return status;
  return with(pool, [=](Pool& it) {
    if (!address) return OMPMEM_SUCCESS;
    return with_block(address, &it, [=](const LiveBlock& block) {
      *size = block.size;
      return OMPMEM_SUCCESS;
    });
  });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_free(ompmem_pool pool, void* block) {
  if (free_start_by_shortcut(block, in_pool(address_of(pool)))) [[likely]]
    return OMPMEM_SUCCESS;
  return free_in(pool, block, OMPMEM_CALLER);
}

OMPMEM_EXPORT ompmem_status ompmem_free(void* block) {
  if (free_start_by_shortcut(block, kInAnyPool)) [[likely]]
    return OMPMEM_SUCCESS;
  return free_in_any(block, OMPMEM_CALLER);
}

// These two are <ompmem.hpp>'s.
OMPMEM_EXPORT void* ompmem_detail_cached_alloc(ompmem_pool pool, size_t size) {
  return allocate_cached(address_of(pool), size);
}

OMPMEM_EXPORT void ompmem_detail_free(void* block, ompmem_pool pool) {
  if (pool::free_by_shortcut(block)) [[likely]]
    return;
  pool ? free_in(pool, block, OMPMEM_CALLER) : free_in_any(block, OMPMEM_CALLER);
}

OMPMEM_EXPORT ompmem_status ompmem_free_on_stream(void* block, void* stream) {
  return free_after(block, OMPMEM_CALLER, "CUDA streams", &Plugin::mark_stream,
                    [=](const Plugin& plugin, int ordinal, ompmem_plugin_marker& marker) {
                      return plugin.mark_stream(ordinal, stream, &marker);
                    });
}

OMPMEM_EXPORT ompmem_status ompmem_free_on_signal(void* block, uint64_t signal) {
  if (signal == 0)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "the signal is 0; pass an hsa_signal_t's handle");
  return free_after(block, OMPMEM_CALLER, "HSA signals", &Plugin::mark_signal,
                    [=](const Plugin& plugin, int, ompmem_plugin_marker& marker) {
                      return plugin.mark_signal(signal, &marker);
                    });
}

OMPMEM_EXPORT ompmem_status ompmem_alloc_near(size_t size, const ompmem_range* data, size_t count,
                                              int preferred, void** block, int* device) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  if (clear(block, "block") || (count != 0 && require(data, "data"))) return last_status();
  int unwanted = 0;
  return pointers::allocate_near(size, {data, count}, preferred, OMPMEM_CALLER, *block,
                                 device ? *device : unwanted);
}

OMPMEM_EXPORT ompmem_status ompmem_query(const void* address, ompmem_pointer_info* result) {
  const EntryScope entry;
  if (entry.interrupts()) return kInterrupting;
  ompmem_pointer_info info;
  ompmem_status status = check_size(result, "info");
  if (!status && !(status = pointers::describe(address, info))) write(info, result);
  return status;
}
