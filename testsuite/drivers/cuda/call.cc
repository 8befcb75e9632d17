#include "testsuite/drivers/cuda/call.h"

#include <algorithm>

#include "testsuite/drivers/cuda/capture.h"

namespace sim::cuda {
namespace {

// The manual does not list the calls that are potentially unsafe during a capture.  These are all
// that may allocate, free or wait.
bool is_unsafe_in_capture(std::string_view symbol) {
  constexpr std::string_view prefixes[] = {
      "cuMemAlloc",         "cuMemHostAlloc",   "cuMemFree",
      "cuMemHostRegister",  "cuMemAdvise",      "cuMemHostUnregister",
      "cuModuleLoad",       "cuModuleUnload",   "cuEventQuery",
      "cuEventSynchronize", "cuStreamQuery",    "cuStreamSynchronize",
      "cuCtxCreate",        "cuCtxSynchronize", "cuDevicePrimaryCtxRetain"};
  return std::ranges::any_of(prefixes, [&](auto prefix) { return symbol.starts_with(prefix); });
}

}  // namespace

Call::Call(const char* symbol_name, Needs needs, unsigned probes) : symbol(symbol_name) {
  CallRecord& record = state.begin_call(symbol);
  refusal_ = admit(needs, probes);
  if (!refused() && is_unsafe_in_capture(symbol)) refusal_ = check_unsafe_call(*this);
  // A planned failure comes last, so that it cannot hide these violations.
  if (!refused()) refusal_ = static_cast<CUresult>(record.fault.next().value_or(CUDA_SUCCESS));
}

CUresult Call::misuse(CUresult error, std::string_view problem) {
  state.report_violation(symbol, problem);
  return error;
}

CUresult Call::admit(Needs needs, unsigned probes) {
  const auto refuse = [&](Probe probe, CUresult error, const char* problem) {
    return (probes & probe) != 0 ? error : misuse(error, problem);
  };
  if (needs == Needs::nothing) return CUDA_SUCCESS;

  if (state->phase == Phase::shut_down) return CUDA_ERROR_DEINITIALIZED;
  if (state->phase == Phase::forked)
    return misuse(CUDA_ERROR_NOT_INITIALIZED, "the process was forked after cuInit");
  if (this_thread().in_callback)
    return refuse(probes_callback, CUDA_ERROR_NOT_PERMITTED, "called from a stream callback");
  if (needs == Needs::process) return CUDA_SUCCESS;

  if (state->phase == Phase::uninitialized)
    return refuse(probes_initialization, CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
  if (needs == Needs::initialization) return CUDA_SUCCESS;

  const Context* current = this_thread().current();
  if (current == nullptr)
    return refuse(probes_context, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  if (!current->active)
    return refuse(probes_destruction, CUDA_ERROR_CONTEXT_IS_DESTROYED,
                  "the current context was destroyed or reset");
  return CUDA_SUCCESS;
}

}  // namespace sim::cuda
