// Events.  No number of queries completes the work that one has captured.

#include <chrono>

#include "testsuite/drivers/cuda/capture.h"
#include "testsuite/drivers/cuda/stream.h"

using namespace sim::cuda;

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  constexpr unsigned known =
      CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;

  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (handle == nullptr) return call.null_argument();
  const bool timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
  if ((flags & ~known) != 0 || (timed && (flags & CU_EVENT_INTERPROCESS) != 0))
    return call.bad_flags();
  *handle = objects().events.add({.context = &call.context(), .timed = timed});
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  return objects().events.remove(handle) ? CUDA_SUCCESS : call.bad_handle();
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle) {
  Call call(__func__, needs_for(stream_handle));
  if (call.refused()) return call.refusal();
  Event* event = objects().events.find(handle);
  Stream* stream = find_stream(stream_handle);
  if (event == nullptr || stream == nullptr || event->context != stream->context)
    return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;
  stream->tail = predecessors(call.state, *stream);
  event->captured = stream->tail;
  event->polls = 0;
  event->recorded_at = std::chrono::steady_clock::now();
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  Event* event = objects().events.find(handle);
  if (event == nullptr) return call.bad_handle();
  if (++event->polls % SIM_POLLS_THAT_MAKE_A_WAIT == 0)
    call.state->work.wait(call.state, event->captured);
  return call.state->work.is_complete(event->captured) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  const Event* event = objects().events.find(handle);
  if (event == nullptr) return call.bad_handle();
  call.state->work.wait(call.state, event->captured);
  return CUDA_SUCCESS;
}

// Reports the time between the two calls of cuEventRecord.
CUresult cuEventElapsedTime(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (milliseconds == nullptr) return call.null_argument();
  const Event* start = objects().events.find(start_handle);
  const Event* end = objects().events.find(end_handle);
  if (start == nullptr || end == nullptr) return call.bad_handle();
  if (!start->timed || !end->timed || !start->recorded_at || !end->recorded_at)
    return call.misuse(CUDA_ERROR_INVALID_HANDLE, "an event is untimed or was never recorded");
  const sim::WorkQueue& work = call.state->work;
  if (!work.is_complete(start->captured) || !work.is_complete(end->captured))
    return CUDA_ERROR_NOT_READY;
  *milliseconds =
      std::chrono::duration<float, std::milli>(*end->recorded_at - *start->recorded_at).count();
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  Call call(__func__, needs_for(stream_handle));
  if (call.refused()) return call.refusal();
  if (flags != 0) return call.bad_flags();
  const Event* event = objects().events.find(handle);
  Stream* stream = find_stream(stream_handle);
  if (event == nullptr || stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;
  stream->tail.insert(stream->tail.end(), event->captured.begin(), event->captured.end());
  call.state->work.prune(stream->tail);
  return CUDA_SUCCESS;
}
