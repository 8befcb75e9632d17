// Prefetches and advice.  They move nothing, but cuMemRangeGetAttribute tells them for each page.

#include <map>
#include <set>
#include <utility>

#include "testsuite/drivers/common/pages.h"
#include "testsuite/drivers/cuda/capture.h"
#include "testsuite/drivers/cuda/device.h"
#include "testsuite/drivers/cuda/stream.h"

using namespace sim::cuda;

namespace {

constexpr int first_version_with_locations = 12020;

struct Hints {
  bool read_mostly = false;
  CUdevice preferred = CU_DEVICE_INVALID;
  CUdevice prefetched_to = CU_DEVICE_INVALID;
  std::set<CUdevice> accessed_by;
};

Hints& hints_of(const sim::Allocation& allocation, uintptr_t page) {
  static auto& hints = *new std::map<std::pair<uint64_t, uintptr_t>, Hints>;
  return hints[{allocation.id, page}];
}

template <class Visit>
CUresult for_each_page(Call& call, CUdeviceptr address, size_t size, Visit visit) {
  const sim::Memory& memory = call.state->memory;
  if (size == 0 || memory.kind_at(address) != SIM_MANAGED || !memory.is_uniform(address, size))
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "the range is not within managed memory");
  for (uintptr_t page = sim::page_floor(address); page < address + size; page += sim::page_size())
    visit(hints_of(*memory.find(address), page));
  return CUDA_SUCCESS;
}

CUresult check_target(Call& call, CUdevice device) {
  if (device == CU_DEVICE_CPU) return CUDA_SUCCESS;
  if (!call.machine().has_device(device)) return call.bad_device();
  if (device_attribute(call.machine(), device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0)
    return call.misuse(CUDA_ERROR_INVALID_DEVICE, "the device has no concurrent managed access");
  return CUDA_SUCCESS;
}

CUdevice device_at(CUmemLocation location) {
  if (location.type == CU_MEM_LOCATION_TYPE_HOST) return CU_DEVICE_CPU;
  return location.type == CU_MEM_LOCATION_TYPE_DEVICE && location.id >= 0 ? location.id
                                                                          : CU_DEVICE_INVALID;
}

CUresult check_version(Call& call) {
  if (driver_version() >= first_version_with_locations) return CUDA_SUCCESS;
  return call.misuse(CUDA_ERROR_NOT_SUPPORTED, "a driver of this version lacks the symbol");
}

CUresult prefetch(Call& call, CUdeviceptr address, size_t size, CUdevice device, CUstream handle) {
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return call.bad_handle();
  if (const CUresult error = check_use(call, *stream)) return error;
  for (const CUdevice involved : {device, stream->context->device})
    if (const CUresult error = check_target(call, involved)) return error;
  return for_each_page(call, address, size, [&](Hints& page) { page.prefetched_to = device; });
}

CUresult advise(Call& call, CUdeviceptr address, size_t size, int advice, CUdevice device) {
  if (advice < CU_MEM_ADVISE_SET_READ_MOSTLY || advice > CU_MEM_ADVISE_UNSET_ACCESSED_BY)
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "no such advice");
  if (advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY)
    if (const CUresult error = check_target(call, device)) return error;
  return for_each_page(call, address, size, [&](Hints& page) {
    switch (advice) {
      case CU_MEM_ADVISE_SET_READ_MOSTLY: page.read_mostly = true; break;
      case CU_MEM_ADVISE_UNSET_READ_MOSTLY: page.read_mostly = false; break;
      case CU_MEM_ADVISE_SET_PREFERRED_LOCATION: page.preferred = device; break;
      case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: page.preferred = CU_DEVICE_INVALID; break;
      case CU_MEM_ADVISE_SET_ACCESSED_BY: page.accessed_by.insert(device); break;
      default: page.accessed_by.erase(device);
    }
  });
}

int attribute_of(const Hints& page, int attribute) {
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: return page.read_mostly ? 1 : 0;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION: return page.preferred;
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY:
      return page.accessed_by.empty() ? CU_DEVICE_INVALID : *page.accessed_by.begin();
    default: return page.prefetched_to;
  }
}

}  // namespace

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
  Call call(__func__, needs_for(stream));
  return call.refused() ? call.refusal() : prefetch(call, address, size, device, stream);
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location,
                               unsigned flags, CUstream stream) {
  Call call(__func__, needs_for(stream));
  if (call.refused()) return call.refusal();
  if (const CUresult error = check_version(call)) return error;
  if (flags != 0) return call.bad_flags();
  return prefetch(call, address, size, device_at(location), stream);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, int advice, CUdevice device) {
  Call call(__func__, Needs::context);
  return call.refused() ? call.refusal() : advise(call, address, size, advice, device);
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, int advice, CUmemLocation location) {
  Call call(__func__, Needs::context);
  if (call.refused()) return call.refusal();
  if (const CUresult error = check_version(call)) return error;
  return advise(call, address, size, advice, device_at(location));
}

CUresult cuMemRangeGetAttribute(void* value, size_t value_size, int attribute, CUdeviceptr address,
                                size_t size) {
  Call call(__func__, Needs::initialization);
  if (call.refused()) return call.refusal();
  if (value == nullptr) return call.null_argument();
  if (value_size != sizeof(int) || attribute < CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY ||
      attribute > CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION)
    return call.misuse(CUDA_ERROR_INVALID_VALUE, "the attribute or its size is not modelled");
  std::set<int> answers;
  if (const CUresult error = for_each_page(call, address, size, [&](const Hints& page) {
        answers.insert(attribute_of(page, attribute));
      }))
    return error;
  *static_cast<int*>(value) = answers.size() == 1 ? *answers.begin() : attribute_of({}, attribute);
  return CUDA_SUCCESS;
}
