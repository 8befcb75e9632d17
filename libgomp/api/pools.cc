// The entry points for pools as wholes.
#include "libgomp/api/arguments.h"
#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/table.h"
#include "libgomp/offload/progress.h"
#include "libgomp/runtimes/runtimes.h"

using namespace ompmem;
using namespace ompmem::api;
using namespace ompmem::heaps;

namespace {

ompmem_status get_builtin(ompmem_kind kind, int device, bool fenced, Handle& handle) {
  const std::optional<MemoryKind> meant = providers::resolve_kind(kind, device);
  // Where the host stands in for a device, nothing runs behind the program's back.
  Pool* pool = meant ? Pool::builtin(*meant, fenced && meant->public_kind() == kind) : nullptr;
  if (!pool) return last_status();
  handle = pool->handle();
  return OMPMEM_SUCCESS;
}

ompmem_status create(ompmem_provider provider, const ompmem_pool_config* theirs,
                     const ompmem_pool_ops* ops, void* state, Handle& handle) {
  return with(provider, [&](providers::Provider& it) {
    ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
    const ompmem_status status = theirs ? read(theirs, "config", config) : OMPMEM_SUCCESS;
    return status ? status : Pool::create(it, config, ops, state, handle);
  });
}

}  // namespace

OMPMEM_EXPORT ompmem_status ompmem_get_pool(ompmem_kind kind, int device, ompmem_pool* result) {
  // Fortran asks at each allocation, and the pools of these two kinds never change.
  static constinit std::atomic<ompmem_pool> of_host[2] = {};
  const bool is_hosts = kind == OMPMEM_KIND_PAGEABLE || kind == OMPMEM_KIND_PINNED;
  std::atomic<ompmem_pool>& known = of_host[kind == OMPMEM_KIND_PINNED];
  if (is_hosts && result && (*result = known.load(std::memory_order_acquire))) [[likely]]
    return OMPMEM_SUCCESS;
  const ompmem_status status =
      make_handle(result, [=](Handle& handle) { return get_builtin(kind, device, false, handle); });
  if (is_hosts && result && !status) known = *result;
  return status;
}

OMPMEM_EXPORT ompmem_status ompmem_get_fenced_pool(ompmem_kind kind, int device,
                                                   ompmem_pool* result) {
  return make_handle(result,
                     [=](Handle& handle) { return get_builtin(kind, device, true, handle); });
}

OMPMEM_EXPORT ompmem_status ompmem_get_scratch_pool(int device, ompmem_pool* result) {
  return make_handle(result, [=](Handle& handle) {
    // Only libgomp knows which devices meet a requirement.
    if (offload::requirements() != 0) offload::note_counting();
    const bool is_host_only = runtimes::libgomp() && device::count_in_libgomp() == 0;
    const std::optional<int> number =
        device::resolve(device, is_host_only ? 0 : device::gpu_count());
    return number ? get_builtin(OMPMEM_KIND_DEVICE, *number, false, handle) : last_status();
  });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_create(ompmem_provider provider,
                                               const ompmem_pool_config* config,
                                               ompmem_pool* result) {
  return make_handle(
      result, [=](Handle& handle) { return create(provider, config, nullptr, nullptr, handle); });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_create_custom(ompmem_provider provider,
                                                      const ompmem_pool_config* config,
                                                      const ompmem_pool_ops* ops, void* state,
                                                      ompmem_pool* result) {
  return make_handle(result, [=](Handle& handle) {
    if (const ompmem_status status = require(ops, "ops")) return status;
    return create(provider, config, ops, state, handle);
  });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_destroy(ompmem_pool pool) {
  return with(pool, [](Pool& it) { return it.destroy(); });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_reserve(ompmem_pool pool, size_t size) {
  return with(pool, [=](Pool& it) { return it.reserve(size); });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_trim(ompmem_pool pool) {
  return with(pool, [](Pool& it) { return it.trim(); });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_get_stats(ompmem_pool pool, ompmem_pool_stats* result) {
  return with(pool, [=](Pool& it) {
    ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
    ompmem_status status = check_size(result, "stats");
    if (!status && !(status = it.get_stats(stats))) write(stats, result);
    return status;
  });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_get_allocator(ompmem_pool pool, uintptr_t* allocator) {
  if (const ompmem_status status = clear(allocator, "allocator")) return status;
  return with(pool, [=](Pool& it) {
    if (!it.kind().is_host_accessible())
      return fail(OMPMEM_ERROR_UNSUPPORTED,
                  "the host cannot use this pool's memory; allocate with ompmem_pool_alloc");
    *allocator = it.handle();
    return OMPMEM_SUCCESS;
  });
}
