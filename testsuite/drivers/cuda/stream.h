// The order of work.  The null stream is the legacy one: it and the other blocking streams of its
// context wait for each other.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_STREAM_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_STREAM_H

#include "testsuite/drivers/cuda/call.h"

namespace sim::cuda {

// Returns null for an unknown handle.  The null handle means the current context's null stream.
Stream* find_stream(const Call& call, CUstream handle);

// The pending work that anything added to the stream now would have to follow.
WorkSet predecessors(const Call& call, const Stream& stream);

WorkId enqueue(Call& call, Stream& stream, WorkQueue::Action action);

// For a call that needs a context only to find the null stream.
inline Needs needs_for(CUstream handle) {
  return handle == nullptr ? Needs::context : Needs::initialization;
}

}  // namespace sim::cuda

#endif
