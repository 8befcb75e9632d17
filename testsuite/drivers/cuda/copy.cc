// Copies and fills.  An asynchronous one reads and writes driver memory only when it completes.  As
// on a real driver, a copy reads a pageable source at once and waits if the destination is
// pageable, and none waits if both sides are device memory.

#include <utility>
#include <vector>

#include "testsuite/drivers/common/access.h"
#include "testsuite/drivers/cuda/capture.h"
#include "testsuite/drivers/cuda/old_pages.h"
#include "testsuite/drivers/cuda/stream.h"

using namespace sim::cuda;

namespace {

// What the name of the call says about an address.
enum class Side { host, device, either };

struct End {
  uintptr_t address;
  Side side;
};

End on_host(const void* pointer) { return {reinterpret_cast<uintptr_t>(pointer), Side::host}; }
End on_device(CUdeviceptr address) { return {address, Side::device}; }

const char* fault_in_range(const sim::Memory& memory, End end, size_t size) {
  const sim_kind kind = memory.kind_at(end.address);
  if (end.address == 0) return "an address is null";
  if (end.side == Side::device && kind == SIM_PAGEABLE)
    return "the device address is not in a live allocation";
  if (end.side == Side::host && kind == SIM_DEVICE) return "the host address is device memory";
  if (memory.is_uniform(end.address, size)) return nullptr;
  return kind == SIM_PAGEABLE ? "a range runs from pageable memory into an allocation"
                              : "a range overruns its allocation";
}

struct Copy {
  End destination;
  End source;
  size_t size;

  const char* fault(const sim::Memory& memory) const {
    const char* found = fault_in_range(memory, destination, size);
    return found != nullptr ? found : fault_in_range(memory, source, size);
  }

  void count(sim::LockedState& state) const {
    const auto is_device = [&](End end) {
      return end.side == Side::device || state->memory.kind_at(end.address) == SIM_DEVICE;
    };
    if (is_device(destination) == is_device(source)) return;
    const bool upload = is_device(destination);
    const sim_kind host_side = state->memory.kind_at((upload ? source : destination).address);
    state->counts.bytes_copied[upload ? SIM_HOST_TO_DEVICE : SIM_DEVICE_TO_HOST][host_side] += size;
  }
};

CUresult submit(Call& call, Copy copy, CUstream stream_handle, bool synchronous) {
  const char* const symbol = call.symbol;
  Stream* stream = find_stream(stream_handle);
  if (stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;
  if (copy.size == 0) return CUDA_SUCCESS;
  const sim::Memory& memory = call.state->memory;
  if (const char* fault = copy.fault(memory)) return call.misuse(CUDA_ERROR_INVALID_VALUE, fault);
  copy.count(call.state);
  // The call succeeds, but the client's memory has no part in it.
  for (const End end : {copy.destination, copy.source})
    if (has_old_pages(memory.find(end.address), end.address, copy.size))
      return call.misuse(CUDA_SUCCESS,
                         "the copy uses old pages, which their registration has kept");

  synchronous = synchronous || memory.kind_at(copy.destination.address) == SIM_PAGEABLE;
  if (memory.kind_at(copy.destination.address) == SIM_DEVICE &&
      memory.kind_at(copy.source.address) == SIM_DEVICE)
    synchronous = false;
  std::vector<char> staged;
  if (!synchronous && memory.kind_at(copy.source.address) == SIM_PAGEABLE) {
    const char* bytes = reinterpret_cast<const char*>(copy.source.address);
    staged.assign(bytes, bytes + copy.size);
  }
  // An allocation that was there at the call must still be there at the copy.
  for (End* end : {&copy.destination, &copy.source})
    if (memory.kind_at(end->address) != SIM_PAGEABLE) end->side = Side::device;

  sim::Ranges used{{copy.destination.address, copy.size}};
  if (staged.empty()) used.push_back({copy.source.address, copy.size});
  const sim::WorkId id = enqueue(
      call.state, *stream,
      [=, staged = std::move(staged)](sim::LockedState& state) mutable {
        if (!staged.empty()) copy.source = on_host(staged.data());
        if (copy.fault(state->memory) != nullptr)
          state.report_violation(symbol, "memory went away while the copy was pending");
        else
          state->memory.copy(copy.destination.address, copy.source.address, copy.size);
      },
      std::move(used));
  if (synchronous) call.state->work.wait(call.state, {id});
  return CUDA_SUCCESS;
}

CUresult submit(const char* symbol, Copy copy, CUstream stream_handle, bool synchronous) {
  Call call(symbol, Needs::context);
  return call.refused() ? call.refusal() : submit(call, copy, stream_handle, synchronous);
}

End row_of(const Side3D& side, size_t y, size_t z) {
  const size_t offset = ((side.z + z) * side.height + side.y + y) * side.pitch + side.x;
  if (side.memory_type == CU_MEMORYTYPE_HOST)
    return on_host(static_cast<const char*>(side.host) + offset);
  return {side.device + offset,
          side.memory_type == CU_MEMORYTYPE_DEVICE ? Side::device : Side::either};
}

CUresult submit_rows(const char* symbol, const CUDA_MEMCPY3D& copy) {
  Call call(symbol, Needs::context);
  if (call.refused()) return call.refusal();
  for (const Side3D& side : {copy.source, copy.destination}) {
    if (side.memory_type != CU_MEMORYTYPE_HOST && side.memory_type != CU_MEMORYTYPE_DEVICE &&
        side.memory_type != CU_MEMORYTYPE_UNIFIED)
      return call.misuse(CUDA_ERROR_INVALID_VALUE, "the memory type is unknown or not modelled");
    if (side.x + copy.width > side.pitch || (copy.depth > 1 && side.y + copy.height > side.height))
      return call.misuse(CUDA_ERROR_INVALID_VALUE, "the rows exceed the pitch or the height");
  }
  for (size_t z = 0; z < copy.depth; ++z)
    for (size_t y = 0; y < copy.height; ++y) {
      const Copy row{row_of(copy.destination, y, z), row_of(copy.source, y, z), copy.width};
      if (const CUresult error = submit(call, row, nullptr, true)) return error;
    }
  return CUDA_SUCCESS;
}

CUDA_MEMCPY3D as_one_layer(const CUDA_MEMCPY2D& copy) {
  const auto layer = [](const Side2D& it) {
    return Side3D{it.x,     it.y,    0,        0, it.memory_type, it.host, it.device,
                  it.array, nullptr, it.pitch, 0};
  };
  return {layer(copy.source), layer(copy.destination), copy.width, copy.height, 1};
}

// Even without a stream it returns before it has finished, unless the memory is pinned.
CUresult fill(const char* symbol, sim::Range range, unsigned char byte, CUstream handle,
              bool waits_for_pinned) {
  Call call(symbol, Needs::context);
  if (call.refused()) return call.refusal();
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;
  if (range.size == 0) return CUDA_SUCCESS;
  if (const char* fault = fault_in_range(call.state->memory, on_device(range.address), range.size))
    return call.misuse(CUDA_ERROR_INVALID_VALUE, fault);
  const sim::WorkId id =
      enqueue(call.state, *stream, sim::begin_access(call.state, symbol, range, byte), {range});
  if (waits_for_pinned && call.state->memory.kind_at(range.address) == SIM_PINNED)
    call.state->work.wait(call.state, {id});
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuMemcpy(CUdeviceptr destination, CUdeviceptr source, size_t size) {
  return submit(__func__, {{destination, Side::either}, {source, Side::either}, size}, nullptr,
                true);
}

CUresult cuMemcpyAsync(CUdeviceptr destination, CUdeviceptr source, size_t size, CUstream stream) {
  return submit(__func__, {{destination, Side::either}, {source, Side::either}, size}, stream,
                false);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr destination, const void* source, size_t size) {
  return submit(__func__, {on_device(destination), on_host(source), size}, nullptr, true);
}

CUresult cuMemcpyDtoH_v2(void* destination, CUdeviceptr source, size_t size) {
  return submit(__func__, {on_host(destination), on_device(source), size}, nullptr, true);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr destination, const void* source, size_t size,
                              CUstream stream) {
  return submit(__func__, {on_device(destination), on_host(source), size}, stream, false);
}

CUresult cuMemcpyDtoHAsync_v2(void* destination, CUdeviceptr source, size_t size, CUstream stream) {
  return submit(__func__, {on_host(destination), on_device(source), size}, stream, false);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr destination, CUdeviceptr source, size_t size,
                              CUstream stream) {
  return submit(__func__, {on_device(destination), on_device(source), size}, stream, false);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* copy) {
  return submit_rows(__func__, as_one_layer(*copy));
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* copy) {
  return submit_rows(__func__, as_one_layer(*copy));
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* copy) { return submit_rows(__func__, *copy); }

CUresult cuMemsetD8_v2(CUdeviceptr destination, unsigned char byte, size_t size) {
  return fill(__func__, {destination, size}, byte, nullptr, true);
}

CUresult cuMemsetD8Async(CUdeviceptr destination, unsigned char byte, size_t size,
                         CUstream handle) {
  return fill(__func__, {destination, size}, byte, handle, false);
}
