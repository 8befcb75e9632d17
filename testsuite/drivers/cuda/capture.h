// Capturing a stream into a graph, and the calls that ruin a capture.  A graph holds nothing: work
// that is added to a capturing stream is dropped.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_CAPTURE_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_CAPTURE_H

#include "testsuite/drivers/cuda/call.h"

namespace sim::cuda {

// Each invalidates the captures that the call conflicts with, and returns the call's error.

// For what the manual calls potentially unsafe, which the relaxed mode allows.
CUresult check_unsafe_call(Call& call);
// For adding work to the stream.  The legacy stream would depend on every blocking one.
CUresult check_use(Call& call, Stream& stream);
// For querying or waiting, which no mode allows.
CUresult check_wait(Call& call, Stream& stream);
CUresult check_wait(Call& call, const Context& context);

}  // namespace sim::cuda

#endif
