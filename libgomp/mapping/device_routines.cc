// The entry points that stand before libgomp's device memory routines, so that USM is present on
// every device of its vendor, at its own address. Clang's programs reach libomptarget's unchanged.
#include <cerrno>
#include <functional>

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/usm_ranges.h"
#include "libgomp/mapping/construct_scope.h"
#include "libgomp/mapping/device_numbers.h"
#include "libgomp/mapping/older_libgomp.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/modes/sharing.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/export.h"
#include "libgomp/support/message.h"
#include "libgomp/tracing/constructs.h"

using namespace ompmem;
using namespace ompmem::mapping;

namespace {

// The routines that the program would reach without us.
class Next {
 public:
  Next() : llvm_(runtimes::libomptarget_in_front()), routines_(llvm_ ? *llvm_ : libgomps()) {}

  bool is_libgomp() const { return !llvm_; }

  bool shares(const void* address, int number, size_t size = 1) const {
    if (llvm_ || !device::usm_ranges::any()) return false;
    const device::usm_ranges::Device device(device_meant(number, Numbering::kRoutine));
    return device && device.shares(address, size);
  }

  // USM is the host's memory as much as the device's. libgomp can copy between the host and any
  // device, and has then finished when it returns.
  int owner_of(const void* address, int number) const {
    if (llvm_ || !device::usm_ranges::any()) return number;
    const int meant = device_meant(number, Numbering::kRoutine, {&address, 1});
    return meant >= 0 && shares(address, meant) ? device::count_in_libgomp() : number;
  }

  // The device, if we meet `requires unified_shared_memory` for it; else -1.
  int requiring(int number) const {
    if (llvm_ || modes::requirement() != modes::Requirement::kPresent) return -1;
    const device::usm_ranges::Device device(device_meant(number, Numbering::kRoutine));
    return device && modes::sharing::applies_to(device.number()) ? device.number() : -1;
  }

  template <class Function>
  Function* find(Function* runtimes::DeviceRoutines::*routine, const char* name) const {
    if (routines_.*routine) return routines_.*routine;
    if (llvm_ || !(kStandIns.*routine))
      exit_with("this program's OpenMP runtime has no %s; run it with a newer one", name);
    return kStandIns.*routine;
  }

 private:
  static const runtimes::DeviceRoutines& libgomps() { return runtimes::offloading(); }

  ConstructScope scope_;
  const runtimes::DeviceRoutines* llvm_;
  const runtimes::DeviceRoutines& routines_;
};

}  // namespace

#define OMPMEM_NEXT(name) next.find(&runtimes::DeviceRoutines::name, "omp_" #name)

OMPMEM_EXPORT void* omp_target_alloc(size_t size, int number) {
  const Next next;
  if (const int device = next.requiring(number); device >= 0)
    return modes::allocate_shared(device, size, OMPMEM_CALLER);
  const tracing::Construct traced(tracing::format::Construct::kOther, OMPMEM_CALLER);
  return OMPMEM_NEXT(target_alloc)(size, number);
}

OMPMEM_EXPORT void omp_target_free(void* memory, int number) {
  const Next next;
  if (memory && next.requiring(number) >= 0 && modes::free_shared(memory, OMPMEM_CALLER)) return;
  const tracing::Construct traced(tracing::format::Construct::kOther, OMPMEM_CALLER);
  OMPMEM_NEXT(target_free)(memory, number);
}

OMPMEM_EXPORT int omp_target_is_present(const void* address, int number) {
  const Next next;
  return next.shares(address, number) ? 1 : OMPMEM_NEXT(target_is_present)(address, number);
}

OMPMEM_EXPORT int omp_target_is_accessible(const void* address, size_t size, int number) {
  const Next next;
  const auto reaches = [&, device = next.requiring(number)](size_t offset) {
    bool has_failed = false;
    return device >= 0 &&
           modes::sharing::reaches(device, static_cast<const char*>(address) + offset, has_failed);
  };
  return (size != 0 && (next.shares(address, number, size) || (reaches(0) && reaches(size - 1)))) ||
         OMPMEM_NEXT(target_is_accessible)(address, size, number);
}

// The compiler calls this too, for need_device_ptr.
OMPMEM_EXPORT void* omp_get_mapped_ptr(const void* address, int number) {
  const Next next;
  return next.shares(address, number) ? const_cast<void*>(address)
                                      : OMPMEM_NEXT(get_mapped_ptr)(address, number);
}

OMPMEM_EXPORT int omp_target_associate_ptr(const void* host, const void* on_device, size_t size,
                                           size_t offset, int number) {
  const Next next;
  if (!next.shares(host, number)) {
    if (next.is_libgomp()) modes::count_block(device_meant(number, Numbering::kRoutine), 1);
    return OMPMEM_NEXT(target_associate_ptr)(host, on_device, size, offset, number);
  }
  if (static_cast<const char*>(on_device) + offset == host) return 0;
  report_error(
      "omp_target_associate_ptr: %p is unified shared memory, and so has its place on the device "
      "already; take that buffer from ompx_host_mem_alloc",
      host);
  return EINVAL;
}

OMPMEM_EXPORT int omp_target_disassociate_ptr(const void* host, int number) {
  const Next next;
  return next.shares(host, number) ? 0 : OMPMEM_NEXT(target_disassociate_ptr)(host, number);
}

OMPMEM_EXPORT int omp_target_memcpy(void* to, const void* from, size_t length, size_t to_offset,
                                    size_t from_offset, int to_device, int from_device) {
  const Next next;
  to_device = next.owner_of(to, to_device);
  from_device = next.owner_of(from, from_device);
  const tracing::Construct traced(tracing::format::Construct::kMemcpy, OMPMEM_CALLER);
  return OMPMEM_NEXT(target_memcpy)(to, from, length, to_offset, from_offset, to_device,
                                    from_device);
}

OMPMEM_EXPORT int omp_target_memcpy_async(void* to, const void* from, size_t length,
                                          size_t to_offset, size_t from_offset, int to_device,
                                          int from_device, int count, void* dependences) {
  const Next next;
  return OMPMEM_NEXT(target_memcpy_async)(to, from, length, to_offset, from_offset,
                                          next.owner_of(to, to_device),
                                          next.owner_of(from, from_device), count, dependences);
}

OMPMEM_EXPORT int omp_target_memcpy_rect(void* to, const void* from, size_t element_size,
                                         int dimensions, const size_t* volume,
                                         const size_t* to_offsets, const size_t* from_offsets,
                                         const size_t* to_extents, const size_t* from_extents,
                                         int to_device, int from_device) {
  const Next next;
  to_device = next.owner_of(to, to_device);
  from_device = next.owner_of(from, from_device);
  const tracing::Construct traced(tracing::format::Construct::kMemcpy, OMPMEM_CALLER);
  return OMPMEM_NEXT(target_memcpy_rect)(to, from, element_size, dimensions, volume, to_offsets,
                                         from_offsets, to_extents, from_extents, to_device,
                                         from_device);
}

OMPMEM_EXPORT int omp_target_memcpy_rect_async(void* to, const void* from, size_t element_size,
                                               int dimensions, const size_t* volume,
                                               const size_t* to_offsets, const size_t* from_offsets,
                                               const size_t* to_extents, const size_t* from_extents,
                                               int to_device, int from_device, int count,
                                               void* dependences) {
  const Next next;
  return OMPMEM_NEXT(target_memcpy_rect_async)(
      to, from, element_size, dimensions, volume, to_offsets, from_offsets, to_extents,
      from_extents, next.owner_of(to, to_device), next.owner_of(from, from_device), count,
      dependences);
}

OMPMEM_EXPORT void* omp_target_memset(void* memory, int byte, size_t size, int number) {
  const Next next;
  return OMPMEM_NEXT(target_memset)(memory, byte, size, next.owner_of(memory, number));
}

OMPMEM_EXPORT void* omp_target_memset_async(void* memory, int byte, size_t size, int number,
                                            int count, void* dependences) {
  const Next next;
  return OMPMEM_NEXT(target_memset_async)(memory, byte, size, next.owner_of(memory, number), count,
                                          dependences);
}
