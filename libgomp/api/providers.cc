// The entry points for providers.
#include "libgomp/api/arguments.h"
#include "libgomp/pointers/query.h"

using namespace ompmem;
using namespace ompmem::api;
using namespace ompmem::providers;
using heaps::Pool;

OMPMEM_EXPORT ompmem_status ompmem_get_provider(ompmem_kind kind, int device,
                                                ompmem_provider* result) {
  return make_handle(result, [=](Handle& handle) {
    const std::optional<MemoryKind> meant = resolve_kind(kind, device);
    if (!meant) return last_status();
    const Pool* pool = Pool::shared(*meant);
    return Provider::publish(pool ? &pool->provider() : nullptr, handle);
  });
}

OMPMEM_EXPORT ompmem_status ompmem_provider_create(const ompmem_provider_ops* ops, void* state,
                                                   ompmem_kind kind, int device,
                                                   ompmem_provider* result) {
  return make_handle(result, [=](Handle& handle) {
    if (const ompmem_status status = require(ops, "ops")) return status;
    std::optional<MemoryKind> meant = resolve_kind(kind, device);
    if (!meant) return last_status();
    // Whatever device it is on, the host must not touch it.
    if (kind == OMPMEM_KIND_DEVICE) meant->space = Space::kDevice;
    return create_custom(*ops, state, *meant, handle);
  });
}

OMPMEM_EXPORT ompmem_status ompmem_provider_create_buffer(void* buffer, size_t size,
                                                          ompmem_provider* result) {
  return make_handle(result, [=](Handle& handle) {
    ompmem_pointer_info info;
    if (require(buffer, "buffer") || pointers::describe(buffer, info)) return last_status();
    const bool is_pinned_part = info.kind == OMPMEM_KIND_PINNED && !info.pool;
    const size_t room =
        info.base ? address_of(info.base) + info.size - address_of(buffer) : pool::kLargestRequest;
    if (size > pool::kLargestRequest || (size > room && !is_pinned_part))
      return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                  "%zu bytes from %p are more than that allocation has; check the size", size,
                  buffer);
    const MemoryKind kind = size > room ? MemoryKind{} : MemoryKind::of(info.kind, info.device);
    return create_buffer(buffer, size, kind, handle);
  });
}

OMPMEM_EXPORT ompmem_status ompmem_provider_create_tracing(ompmem_provider inner,
                                                           ompmem_provider_tracer tracer,
                                                           void* data, ompmem_provider* result) {
  return make_handle(result, [=](Handle& handle) {
    return with(inner, [&](Provider& it) { return create_logging(it, tracer, data, handle); });
  });
}

OMPMEM_EXPORT ompmem_status ompmem_provider_destroy(ompmem_provider provider) {
  return with(provider, [](Provider& it) { return it.withdraw(); });
}

OMPMEM_EXPORT ompmem_status ompmem_provider_alloc(ompmem_provider provider, size_t size,
                                                  size_t alignment, void** memory) {
  if (const ompmem_status status = clear(memory, "memory")) return status;
  return with(provider, [=](Provider& it) { return it.lend(size, alignment, *memory); });
}

OMPMEM_EXPORT ompmem_status ompmem_provider_free(ompmem_provider provider, void* memory) {
  return with(provider, [=](Provider& it) { return it.take_back(memory); });
}
