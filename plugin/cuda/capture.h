// Keeping clear of graphs that any thread of the program may be capturing.
#pragma once

#include "plugin/cuda/driver.h"

namespace ompmem::cuda {

// By default an allocation, a free or a query fails during a capture, and ruins it.
class [[nodiscard]] RelaxedCapture {
 public:
  RelaxedCapture() : is_changed_(exchange()) {}
  RelaxedCapture(const RelaxedCapture&) = delete;
  ~RelaxedCapture() {
    if (is_changed_) exchange();
  }

 private:
  bool exchange() { return driver()->cuThreadExchangeStreamCaptureMode(&mode_) == kSuccess; }

  int mode_ = kCaptureRelaxed;
  bool is_changed_;
};

// Whether a blocking stream of the current context is being captured, so that any use of the legacy
// stream would ruin the graph. The driver has no way to ask about non-blocking streams.
inline bool is_legacy_stream_barred() {
  int status = 0;
  return driver()->cuStreamIsCapturing(nullptr, &status) == kCaptureImplicit;
}

// Runs `calls` on the current context's legacy stream. While that is barred, a blocking stream
// stands in, whose work comes after the legacy stream's earlier work and before its later work.
template <class Calls>
Result in_default_stream(Calls calls) {
  Stream stream = nullptr;
  if (!is_legacy_stream_barred()) return calls(stream);
  Result result = OMPMEM_CUDA_CALL(cuStreamCreate, &stream, 0);
  if (result != kSuccess) return result;
  // An empty stream follows nothing.
  Event event = nullptr;
  result = OMPMEM_CUDA_CALL(cuEventCreate, &event, kEventDisableTiming);
  if (result == kSuccess) {
    result = OMPMEM_CUDA_CALL(cuEventRecord, event, stream);
    driver()->cuEventDestroy(event);
  }
  if (result == kSuccess) result = calls(stream);
  driver()->cuStreamDestroy(stream);
  return result;
}

}  // namespace ompmem::cuda
