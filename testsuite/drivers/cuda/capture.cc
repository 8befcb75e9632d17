#include "testsuite/drivers/cuda/capture.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "testsuite/drivers/cuda/stream.h"

namespace sim::cuda {
namespace {

template <class Matches>
std::vector<Stream*> capturing_streams(Matches matches) {
  std::vector<Stream*> found;
  const auto consider = [&](Stream& stream) {
    if (stream.capture && matches(stream)) found.push_back(&stream);
  };
  for (auto& [handle, stream] : objects().streams) consider(stream);
  for (Context& context : objects().contexts)
    for (auto& [thread, stream] : context.per_thread_streams) consider(stream);
  return found;
}

std::vector<Stream*> captures_behind(const Stream& used) {
  return capturing_streams([&](const Stream& other) {
    return &used == &other.context->null_stream && other.joins_null_stream;
  });
}

CUresult invalidate(Call& call, const std::vector<Stream*>& streams, CUresult error) {
  for (Stream* stream : streams) stream->capture->is_invalidated = true;
  return streams.empty() ? CUDA_SUCCESS : call.misuse(error, "it ruins the capture of a graph");
}

bool is_mode(int mode) {
  return mode >= CU_STREAM_CAPTURE_MODE_GLOBAL && mode <= CU_STREAM_CAPTURE_MODE_RELAXED;
}

}  // namespace

CUresult check_unsafe_call(Call& call) {
  const ThreadState& thread = this_thread();
  if (thread.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
  const auto forbids = [&](const Stream& stream) {
    const Capture& capture = *stream.capture;
    if (capture.thread == &thread) return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return std::max(capture.mode, thread.capture_mode) == CU_STREAM_CAPTURE_MODE_GLOBAL;
  };
  return invalidate(call, capturing_streams(forbids), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult check_use(Call& call, Stream& stream) {
  return invalidate(call, captures_behind(stream), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

CUresult check_wait(Call& call, Stream& stream) {
  return stream.capture ? invalidate(call, {&stream}, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
                        : check_use(call, stream);
}

CUresult check_wait(Call& call, const Context& context) {
  const auto is_inside = [&](const Stream& stream) { return stream.context == &context; };
  return invalidate(call, capturing_streams(is_inside), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

}  // namespace sim::cuda

using namespace sim::cuda;

CUresult cuStreamBeginCapture_v2(CUstream handle, int mode) {
  Call call(__func__, needs_for(handle));
  if (call.refused()) return call.refusal();
  Stream* stream = find_stream(handle);
  if (stream == nullptr || stream == &stream->context->null_stream) return call.bad_handle();
  if (!is_mode(mode)) return call.bad_flags();
  if (stream->capture) return call.misuse(CUDA_ERROR_ILLEGAL_STATE, "it is capturing already");
  stream->capture = Capture{.mode = mode, .thread = &this_thread()};
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  Call call(__func__, needs_for(handle));
  if (call.refused()) return call.refusal();
  if (graph == nullptr) return call.null_argument();
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (!stream->capture) return call.misuse(CUDA_ERROR_ILLEGAL_STATE, "it is not capturing");
  const Capture capture = *stream->capture;
  if (capture.thread != &this_thread() && capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED)
    return call.misuse(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
  stream->capture.reset();
  *graph = capture.is_invalidated ? nullptr : objects().graphs.add({});
  return capture.is_invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  return objects().graphs.remove(graph) ? CUDA_SUCCESS : call.bad_handle();
}

CUresult cuThreadExchangeStreamCaptureMode(int* mode) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (mode == nullptr) return call.null_argument();
  if (!is_mode(*mode)) return call.bad_flags();
  std::swap(this_thread().capture_mode, *mode);
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, int* status) {
  Call call(__func__, needs_for(handle));
  if (call.refused()) return call.refusal();
  if (status == nullptr) return call.null_argument();
  const Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (!captures_behind(*stream).empty()) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  *status = !stream->capture                  ? CU_STREAM_CAPTURE_STATUS_NONE
            : stream->capture->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                              : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return CUDA_SUCCESS;
}
