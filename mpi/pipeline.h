// Runs a collective as a series of MPI calls, with each step's copies beside its neighbours' calls.
#pragma once

#include "mpi/agreement.h"
#include "mpi/staged_buffer.h"

namespace ompmem::mpi {

// What one MPI call reads of the send buffer, or in place of the receive buffer, and what it
// writes. In place, one of the two contains the other.
struct Step {
  Slice input, output;
};

struct Collective {
  MPI_Comm comm;
  Buffer send, receive;
  bool is_root = false;  // The only rank with a result.
};

// What the ranks have agreed on. Without an agreement there is one step.
struct Plan {
  bool cuts = false;  // Some rank stages more than a piece.
  bool all_can_use_gpu = false;
  size_t piece_bytes = 0;  // Of data, without gaps.
};

// `bytes` is the data of the whole collective, which every rank counts alike. Collective.
int make_plan(const Collective& collective, size_t bytes, Plan& plan, bool can_use_gpu = false);

class Pipeline {
 public:
  Pipeline(const Collective& collective, const Plan& plan)
      : comm_(collective.comm),
        is_agreed_(plan.cuts),
        is_root_(collective.is_root),
        is_in_place_(collective.send.address == MPI_IN_PLACE),
        send_(collective.send, error_),
        receive_(collective.receive, error_) {}
  Pipeline(const Pipeline&) = delete;
  ~Pipeline();

  DeferredError& error() { return error_; }

  // `step_at(i)` gives a Step, and `call(i, sendbuf, recvbuf)` makes its MPI call.
  template <class StepAt, class Call>
  int run(size_t steps, StepAt step_at, Call call) {
    size_t most_sent = 0, most_received = 0;
    for (size_t i = 0; i < steps; ++i) {
      most_sent = std::max(most_sent, step_at(i).input.count);
      most_received = std::max(most_received, receive_frame(step_at(i)).count);
    }
    if (const int error = reserve(steps, most_sent, most_received)) return error;
    start_load(0, step_at(0));
    for (size_t i = 0; i < steps; ++i) {
      const Step step = step_at(i);
      const void* sendbuf = send_.acquire(i, step.input);
      void* recvbuf = receive_.acquire(i, receive_frame(step));
      if (would_mislead_others()) return abandon();
      if (i + 1 < steps) start_load(i + 1, step_at(i + 1));
      if (const int error = call(i, sendbuf, recvbuf)) return error;
      receive_.start_store(i, receive_frame(step), step.output);
    }
    receive_.finish();
    return share_failure();
  }

 private:
  Slice receive_frame(const Step& step) const {
    return is_in_place_ && step.input.count > step.output.count ? step.input : step.output;
  }

  void start_load(size_t i, const Step& step) {
    if (is_in_place_)
      receive_.start_load(i, receive_frame(step), step.input);
    else
      send_.start_load(i, step.input, step.input);
  }

  int reserve(size_t steps, size_t most_sent, size_t most_received);
  int share_failure();
  bool would_mislead_others() const;
  int abandon();

  MPI_Comm comm_;
  bool is_agreed_;
  bool is_root_;
  bool is_in_place_;
  bool holds_spare_ = false;
  DeferredError error_;
  StagedBuffer send_, receive_;
};

// The collective as one call of `call(sendbuf, recvbuf)`, for a plan that does not cut it.
template <class Call>
int run_whole(const Collective& collective, Step step, Call call) {
  if (!collective.send.is_staged && !collective.receive.is_staged)
    return call(collective.send.address, const_cast<void*>(collective.receive.address));
  return Pipeline(collective, {})
      .run(
          1, [&](size_t) { return step; },
          [&](size_t, const void* sendbuf, void* recvbuf) { return call(sendbuf, recvbuf); });
}

}  // namespace ompmem::mpi
