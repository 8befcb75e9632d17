#include "testsuite/drivers/cuda/stream.h"

#include <utility>

#include "testsuite/drivers/cuda/capture.h"

namespace sim::cuda {

Stream* find_stream(CUstream handle) {
  if (!is_default_stream(handle)) return objects().streams.find(handle);
  ThreadState& thread = this_thread();
  Context* context = thread.current();
  if (context == nullptr || !context->active) return nullptr;
  if (reinterpret_cast<uintptr_t>(handle) != CU_STREAM_PER_THREAD_AS_INT)
    return &context->null_stream;
  if (thread.number == 0) thread.number = new_handle_number();
  return &context->per_thread_streams.try_emplace(thread.number, Stream{.context = context})
              .first->second;
}

WorkSet predecessors(const LockedState& state, const Stream& stream) {
  WorkSet set = stream.tail;
  const auto follow = [&](const Stream& other) {
    set.insert(set.end(), other.tail.begin(), other.tail.end());
  };
  if (&stream == &stream.context->null_stream) {
    for (const auto& [handle, other] : objects().streams)
      if (other.context == stream.context && other.joins_null_stream) follow(other);
    for (const auto& [thread, other] : stream.context->per_thread_streams) follow(other);
  } else if (stream.joins_null_stream) {
    follow(stream.context->null_stream);
  }
  state->work.prune(set);
  return set;
}

WorkId enqueue(LockedState& state, Stream& stream, WorkQueue::Action action, Ranges used) {
  if (stream.capture) return 0;
  const WorkSet before = predecessors(state, stream);
  const WorkId id = state->work.submit(before, std::move(action), std::move(used));
  stream.tail = {id};
  stream.polls = 0;

  // Waiting for the new work covers its predecessors, so the context's set stays small.
  WorkSet& in_context = stream.context->work;
  for (const WorkId covered : before) std::erase(in_context, covered);
  in_context.push_back(id);
  state->work.prune(in_context);
  return id;
}

}  // namespace sim::cuda

using namespace sim::cuda;

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (handle == nullptr) return call.null_argument();
  if ((flags & ~CU_STREAM_NON_BLOCKING) != 0) return call.bad_flags();
  *handle = objects().streams.add({.context = &call.context(), .joins_null_stream = flags == 0});
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  const Stream* stream = objects().streams.find(handle);
  if (stream == nullptr) return call.bad_handle();
  // The work stays pending, and the null stream must still follow it.
  if (stream->joins_null_stream) {
    sim::WorkSet& null_tail = stream->context->null_stream.tail;
    null_tail.insert(null_tail.end(), stream->tail.begin(), stream->tail.end());
    call.state->work.prune(null_tail);
  }
  objects().streams.remove(handle);
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  Call call(__func__, needs_for(handle), probes_context);
  if (call.refused()) return call.refusal();
  if (context == nullptr) return call.null_argument();
  const Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  *context = stream->context->handle();
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream handle) {
  // A loop over acc_async_test is a wait, and must end.
  constexpr int polls_that_make_a_wait = 1000;

  Call call(__func__, needs_for(handle));
  if (call.refused()) return call.refusal();
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_wait(call, *stream)) return error;
  sim::WorkSet pending = predecessors(call.state, *stream);
  if (!pending.empty() && ++stream->polls < polls_that_make_a_wait) return CUDA_ERROR_NOT_READY;
  stream->polls = 0;
  call.state->work.wait(call.state, std::move(pending));
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
  Call call(__func__, needs_for(handle));
  if (call.refused()) return call.refusal();
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_wait(call, *stream)) return error;
  call.state->work.wait(call.state, predecessors(call.state, *stream));
  return CUDA_SUCCESS;
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data,
                             unsigned flags) {
  Call call(__func__, needs_for(handle));
  if (call.refused()) return call.refusal();
  if (callback == nullptr) return call.null_argument();
  if (flags != 0) return call.bad_flags();
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;
  enqueue(call.state, *stream, [=](sim::LockedState& state) {
    this_thread().in_callback = true;
    state.unlocked([&] { callback(handle, CUDA_SUCCESS, data); });
    this_thread().in_callback = false;
  });
  return CUDA_SUCCESS;
}
