// Waiting for whole contexts.
#include <ompmem/plugin.h>

#include <algorithm>

#include "plugin/cuda/context.h"
#include "plugin/cuda/lifetime.h"

using namespace ompmem::cuda;

namespace {

// Waiting for a context ruins every capture in it, whatever the thread's mode.
Result synchronize() {
  const Result result = require_legacy_stream();
  return result == kSuccess ? OMPMEM_CUDA_CALL(cuCtxSynchronize) : result;
}

bool wait_for(Context context) {
  if (!context) return true;
  uint64_t life = 0;
  Result result = identify(context, life);
  if (result == kSuccess) result = in_context(context, synchronize);
  return result == kSuccess || is_gone(result);
}

}  // namespace

void* GOMP_OFFLOAD_current_context() {
  Context context = nullptr;
  if (!driver() || driver()->cuCtxGetCurrent(&context) != kSuccess || !context) return nullptr;
  if (device_of_retained(context) >= 0) return context;
  uint64_t life = 0;
  const Result result = remember_current(context, life);
  if (result == kSuccess) return context;
  // No later fence could reach this context's work.
  if (!is_gone(result)) synchronize();
  return nullptr;
}

bool GOMP_OFFLOAD_fence(int device, void* const* contexts, size_t count) {
  Context primary = nullptr;
  if (const Result result = context_if_active(device, primary); result != kSuccess)
    return result == kDeinitialized;
  if (!wait_for(primary)) return false;
  for (void* const* next = contexts; next != contexts + count; ++next) {
    const bool is_new = *next != primary && std::find(contexts, next, *next) == next;
    if (is_new && !wait_for(static_cast<Context>(*next))) return false;
  }
  return true;
}
