#include "libgomp/objects/provider.h"

#include <bit>

#include "libgomp/device/table.h"

namespace ompmem::objects {
namespace {

constinit HandleTable<Provider, 0x7072> handles;
constinit List<Provider> providers;  // Also those whose handle is dead.

}  // namespace

constinit Mutex Provider::mutex;

std::optional<Nature> resolve_nature(ompmem_kind kind, int device) {
  if (kind == OMPMEM_KIND_PAGEABLE || kind == OMPMEM_KIND_PINNED) return Nature{kind};
  if (kind != OMPMEM_KIND_USM && kind != OMPMEM_KIND_DEVICE) {
    fail(OMPMEM_ERROR_INVALID_ARGUMENT, "%d is no kind of memory; use an OMPMEM_KIND_*", kind);
    return std::nullopt;
  }
  const std::optional<int> number = device == OMPMEM_HOST ? device : device::resolve(device);
  if (!number) return std::nullopt;
  return *number == OMPMEM_HOST ? Nature{} : Nature{kind, *number};
}

linux::Kind backend_kind(Nature nature) {
  if (nature.kind == OMPMEM_KIND_USM) return {linux::Space::kUnified, false, nature.device};
  return {.pinned = nature.kind == OMPMEM_KIND_PINNED};
}

ompmem_status check_ops_version(unsigned version) {
  if (version >= 1 && version <= OMPMEM_OPS_VERSION) return OMPMEM_SUCCESS;
  return fail(version == 0 ? OMPMEM_ERROR_INVALID_ARGUMENT : OMPMEM_ERROR_UNSUPPORTED,
              "the operations have version %u, and this ompmem knows up to %u; set it to "
              "OMPMEM_OPS_VERSION, or use a newer library",
              version, OMPMEM_OPS_VERSION);
}

ompmem_status check_alignment(size_t alignment) {
  if (alignment == 0 || std::has_single_bit(alignment)) return OMPMEM_SUCCESS;
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "the alignment is %zu, but must be a power of two",
              alignment);
}

Provider* Provider::find(Handle handle) {
  Provider* provider = handles.find(handle);
  if (!provider)
    fail(OMPMEM_ERROR_INVALID_HANDLE,
         "%#zx is no provider, or has been destroyed; get or create one first", handle);
  return provider;
}

ompmem_status Provider::publish(Provider* provider, Handle& handle) {
  if (!provider) return fail_for_metadata();
  {
    const Lock lock(mutex);
    if (auto* slot = handles.take()) {
      providers.push_back(provider);
      slot->object = provider;
      slot->handle = handle = provider->handle_ = slot->next_handle();
      return OMPMEM_SUCCESS;
    }
  }
  provider->destroy();
  return fail(OMPMEM_ERROR_OUT_OF_MEMORY, "no room for another provider; destroy some");
}

ompmem_status Provider::withdraw() {
  if (is_immortal) return OMPMEM_SUCCESS;
  {
    const Lock lock(mutex);
    if (!handles.withdraw(handle_))
      return fail(OMPMEM_ERROR_INVALID_HANDLE, "the provider has been destroyed; do that once");
    handles.vacate(index_of(handle_));
  }
  drop();
  return OMPMEM_SUCCESS;
}

void Provider::drop() {
  if (--references_ != 0) return;
  {
    const Lock lock(mutex);
    providers.remove(this);
  }
  lent_.for_each([&](void*, const pool::Region& region) { release(region); });
  lent_.reset();
  destroy();
}

ompmem_status Provider::allocate(size_t size, size_t alignment, void*& memory) {
  if (const ompmem_status status = check_alignment(alignment); status || size == 0) return status;
  if (std::max(size, alignment) > pool::kLargestRequest)
    return fail(OMPMEM_ERROR_OUT_OF_MEMORY, "no machine has %zu bytes; check how that is computed",
                std::max(size, alignment));
  pool::Region region;
  forget_last_status();
  if (acquire(region, align_up(size, policy().granule), std::max(alignment, pool::kPageSize),
              false) != pool::Outcome::kDone)
    return failure(size);
  {
    const Lock lock(mutex);
    if (lent_.insert(region.base, region)) {
      memory = region.base;
      return OMPMEM_SUCCESS;
    }
  }
  release(region);
  return fail_for_metadata();
}

ompmem_status Provider::free(void* memory) {
  if (!memory) return OMPMEM_SUCCESS;
  std::optional<pool::Region> region;
  {
    // The record goes first: once the memory is released, its address may be another thread's.
    const Lock lock(mutex);
    if (const pool::Region* known = lent_.find(memory)) region = *known;
    if (region) lent_.erase(memory);
  }
  if (!region)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "%p is not from this provider, or was freed; pass what ompmem_provider_alloc gave",
                memory);
  forget_last_status();
  if (release(*region)) return OMPMEM_SUCCESS;
  const Lock lock(mutex);
  (void)lent_.insert(memory, *region);
  return last_status()
             ? last_status()
             : fail(OMPMEM_ERROR_DRIVER, "the driver refused to free %p; try again later", memory);
}

std::optional<Provider::Lent> Provider::lent_around(const void* address) {
  std::optional<Lent> found;
  const Lock lock(mutex);
  for (const Provider& provider : providers) {
    provider.lent_.for_each([&](void*, const pool::Region& region) {
      if (address >= region.base && address < region.base + region.size &&
          (!found || region.size < found->region.size))
        found = {provider.nature_, region};
    });
  }
  return found;
}

void Provider::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kInChild)
    for (Provider& provider : providers)
      if (!provider.survives_fork())
        provider.lent_.for_each([&](void* memory, const pool::Region&) {
          provider.disown(*provider.lent_.find(memory));
        });
  hold_across_fork(mutex, phase);
}

}  // namespace ompmem::objects
