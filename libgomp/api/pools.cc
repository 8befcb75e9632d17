// The entry points for pools as wholes.
#include "libgomp/api/arguments.h"
#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/table.h"
#include "libgomp/offload/progress.h"
#include "libgomp/runtimes/runtimes.h"

using namespace ompmem;
using namespace ompmem::api;
using namespace ompmem::objects;

namespace {

ompmem_status get_builtin(ompmem_kind kind, int device, bool fenced, Handle& handle) {
  const std::optional<Nature> nature = resolve_nature(kind, device);
  if (!nature) return last_status();
  Provider* provider = builtin_provider(*nature);
  // Where the host stands in for a device, nothing runs behind the program's back.
  const Pool* pool =
      fenced && nature->kind == kind ? Pool::builtin_fenced(provider) : Pool::builtin(provider);
  if (!pool) return last_status();
  handle = pool->handle();
  return OMPMEM_SUCCESS;
}

ompmem_status create(ompmem_provider provider, const ompmem_pool_config* theirs,
                     const Pool::Custom* custom, Handle& handle) {
  return with(provider, [&](Provider& it) {
    ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
    if (theirs && read(theirs, "config", config)) return last_status();
    return Pool::create(it, config, custom, handle);
  });
}

}  // namespace

OMPMEM_EXPORT ompmem_status ompmem_get_pool(ompmem_kind kind, int device, ompmem_pool* result) {
  return make_handle(result,
                     [=](Handle& handle) { return get_builtin(kind, device, false, handle); });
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
  return make_handle(result,
                     [=](Handle& handle) { return create(provider, config, nullptr, handle); });
}

OMPMEM_EXPORT ompmem_status ompmem_pool_create_custom(ompmem_provider provider,
                                                      const ompmem_pool_config* config,
                                                      const ompmem_pool_ops* ops, void* state,
                                                      ompmem_pool* result) {
  return make_handle(result, [=](Handle& handle) {
    if (const ompmem_status status = require(ops, "ops")) return status;
    const Pool::Custom custom{*ops, state};
    return create(provider, config, &custom, handle);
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
    if (!it.nature().is_host_accessible())
      return fail(OMPMEM_ERROR_UNSUPPORTED,
                  "the host cannot use this pool's memory; allocate with ompmem_pool_alloc");
    *allocator = it.handle();
    return OMPMEM_SUCCESS;
  });
}
