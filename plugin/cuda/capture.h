// Keeping clear of graphs that any thread of the program may be capturing.
#pragma once

#include "plugin/cuda/driver.h"
#include "plugin/last_error.h"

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

// For a call that must follow the legacy stream's work, or wait for the whole context.
inline Result require_legacy_stream() {
  if (!is_legacy_stream_barred()) return kSuccess;
  plugin::set_last_error(
      "a stream is being captured into a graph, which that would ruin; end the capture first");
  return kCaptureImplicit;
}

}  // namespace ompmem::cuda
