// Contexts, and each thread's stack of them.

#include "testsuite/drivers/cuda/call.h"
#include "testsuite/drivers/cuda/capture.h"
#include "testsuite/drivers/cuda/device.h"

using namespace sim::cuda;

namespace {

Context& new_context(CUdevice device, bool is_primary) {
  Context& context = objects().contexts.emplace_back();
  context.device = device;
  context.is_primary = is_primary;
  context.active = true;
  context.id = new_handle_number();
  context.null_stream.context = &context;
  return context;
}

// A primary context keeps its handle across a reset; any other loses it when destroyed.
Context* find_context(CUcontext handle) {
  for (Context& context : objects().contexts)
    if (context.handle() == handle && (context.active || context.is_primary)) return &context;
  return nullptr;
}

CUresult bad_context(Call& call) {
  return call.misuse(CUDA_ERROR_INVALID_CONTEXT, "the context is unknown or destroyed");
}

// In the exclusive-process mode the manual allows "only one context used by a single process".
CUresult check_room_for_context(const Call& call, CUdevice device) {
  const int mode = device_attribute(call.machine(), device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
  if (mode == CU_COMPUTEMODE_PROHIBITED) return CUDA_ERROR_UNKNOWN;
  for (const Context& other : objects().contexts)
    if (mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS && other.active && other.device == device)
      return CUDA_ERROR_DEVICE_UNAVAILABLE;
  return CUDA_SUCCESS;
}

// Waiting unlocks the state, so more work may arrive meanwhile.
void drain(Call& call, const Context& context) {
  sim::WorkQueue& work = call.state->work;
  while (!work.is_complete(context.work)) work.wait(call.state, context.work);
}

void deactivate(Call& call, Context& context) {
  context.active = false;
  context.id = new_handle_number();
  context.per_thread_streams.clear();
  call.state->memory.release_owned_by(&context);
  objects().streams.remove_all_in(context);
  objects().events.remove_all_in(context);
  objects().links.remove_all_in(context);
  objects().modules.remove_all_in(context);
  objects().functions.remove_all_in(context);
}

CUresult push(Call& call, Context& context) {
  ThreadState& thread = this_thread();
  if (thread.depth == thread.stack.size())
    return call.misuse(CUDA_ERROR_OUT_OF_MEMORY, "contexts are pushed and never popped");
  thread.stack[thread.depth++] = &context;
  return CUDA_SUCCESS;
}

// The manual leaves any use of a destroyed context's handle undefined, even a question about it.
const Context* living_context(CUcontext handle) {
  const Context* context = handle != nullptr ? find_context(handle) : this_thread().current();
  return context != nullptr && context->active ? context : nullptr;
}

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (handle == nullptr) return call.null_argument();
  if (!call.machine().has_device(device)) return call.bad_device();

  auto& [primary, history] = objects().devices[device];
  if (primary == nullptr || !primary->active)
    if (const CUresult error = check_room_for_context(call, device)) return error;
  if (primary == nullptr) primary = &new_context(device, true);
  primary->active = true;
  ++history.primary_references;
  ++history.primary_retains;
  *handle = primary->handle();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (!call.machine().has_device(device)) return call.bad_device();

  auto& [primary, history] = objects().devices[device];
  if (history.primary_references == 1) drain(call, *primary);
  if (history.primary_references == 0)
    return call.misuse(CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained");
  if (--history.primary_references == 0) deactivate(call, *primary);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (!call.machine().has_device(device)) return call.bad_device();
  if (Context* primary = objects().devices[device].primary) {
    drain(call, *primary);
    deactivate(call, *primary);
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (flags == nullptr || active == nullptr) return call.null_argument();
  if (!call.machine().has_device(device)) return call.bad_device();
  const Context* primary = objects().devices[device].primary;
  *flags = 0;
  *active = primary != nullptr && primary->active ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (handle == nullptr) return call.null_argument();
  if ((flags & ~CU_CTX_FLAGS_MASK) != 0) return call.bad_flags();
  if (!call.machine().has_device(device)) return call.bad_device();
  if (const CUresult error = check_room_for_context(call, device)) return error;

  Context& context = new_context(device, false);
  ++objects().devices[device].history.contexts_created;
  *handle = context.handle();
  return push(call, context);
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  Context* context = find_context(handle);
  if (context == nullptr) return bad_context(call);
  if (context->is_primary)
    return call.misuse(CUDA_ERROR_INVALID_CONTEXT, "a primary context must be released instead");

  drain(call, *context);
  deactivate(call, *context);
  if (this_thread().current() == context) --this_thread().depth;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  Context* context = find_context(handle);
  return context != nullptr ? push(call, *context) : bad_context(call);
}

CUresult cuCtxPopCurrent_v2(CUcontext* handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  Context* current = this_thread().current();
  if (current == nullptr) return call.misuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  if (handle != nullptr) *handle = current->handle();
  --this_thread().depth;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  Call call(__func__, Needs::initialization, probes_initialization);
  if (call.refused()) return call.refusal();
  if (handle == nullptr) return call.null_argument();
  Context* current = this_thread().current();
  *handle = current != nullptr ? current->handle() : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  Context* context = find_context(handle);
  if (handle != nullptr && context == nullptr) return bad_context(call);
  if (this_thread().depth > 0) --this_thread().depth;
  return context != nullptr ? push(call, *context) : CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  Call call(__func__, Needs::context, probes_context | probes_callback | probes_destruction);
  if (call.refused()) return call.refusal();
  if (device == nullptr) return call.null_argument();
  *device = call.context().device;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(int limit, size_t /*value*/) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (limit != CU_LIMIT_STACK_SIZE)
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "the limit is unknown or not modelled");
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (const CUresult error = check_wait(call, call.context())) return error;
  call.state->work.wait(call.state, call.context().work);
  return CUDA_SUCCESS;
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (version == nullptr) return call.null_argument();
  if (living_context(handle) == nullptr) return bad_context(call);
  *version = 3020;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (id == nullptr) return call.null_argument();
  const Context* context = living_context(handle);
  if (context == nullptr) return bad_context(call);
  *id = context->id;
  return CUDA_SUCCESS;
}
