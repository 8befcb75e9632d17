// OpenMP 6.0's routines that give and describe memory spaces. Fortran calls them as they are.
#include "libgomp/numa/placement.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/selection.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/export.h"
#include "libgomp/support/message.h"

using namespace ompmem;
using namespace ompmem::openmp;

namespace {

// What a space gives when no trait is set.
struct Plain {
  SpaceHandle space;
  AskedTraits asked;
  Selection selection;
};

std::optional<Plain> plain_memory(SpaceHandle space, Problem& problem) {
  if (space == kNullMemSpace) return problem.set("the space is omp_null_mem_space; pass another");
  const std::optional<AskedTraits> asked = make_traits(space, {}, problem);
  const std::optional<Selection> selection = asked ? select_memory(*asked, problem) : std::nullopt;
  if (!asked || !selection) return std::nullopt;
  return Plain{space, *asked, *selection};
}

// The arguments of a routine that takes devices.
struct Devices {
  int count;
  const int* numbers;
  bool with_host;
  bool are_all = false;
};
constexpr Devices kAllAndHost{0, nullptr, true, true};

std::optional<Plain> memory_for(const Devices& devices, SpaceHandle base, Problem& problem) {
  if (devices.count < 0 || (devices.count > 0 && !devices.numbers))
    return problem.set("%d devices at %p are no list; pass the array and its length", devices.count,
                       static_cast<const void*>(devices.numbers));
  const std::span numbers(devices.numbers, static_cast<size_t>(devices.count));
  const std::optional<ChosenSpace> space = choose_space(
      devices.are_all ? std::nullopt : std::optional(numbers), devices.with_host, base, problem);
  return space ? plain_memory(space->handle(), problem) : std::nullopt;
}

template <class Result, class Find, class Answer>
Result answer_or(Result refusal, const char* routine, Find find, Answer answer) {
  const EntryScope entry;
  Problem problem;
  if (const std::optional<Plain> plain = find(problem)) return answer(*plain);
  report_error("%s: %s", routine, problem.c_str());
  return refusal;
}

SpaceHandle get_space(const char* routine, const Devices& devices, SpaceHandle base) {
  return answer_or<SpaceHandle>(
      kNullMemSpace, routine, [&](Problem& problem) { return memory_for(devices, base, problem); },
      [](const Plain& plain) { return plain.space; });
}

Handle get_allocator(const char* routine, const Devices& devices, SpaceHandle base) {
  return answer_or<Handle>(
      kNullAllocator, routine, [&](Problem& problem) { return memory_for(devices, base, problem); },
      [](const Plain& plain) {
        const auto& [traits, scratch_pool] = plain.selection;
        return scratch_pool ? scratch_pool : Allocator::predefine(traits);
      });
}

}  // namespace

OMPMEM_EXPORT SpaceHandle omp_get_devices_memspace(int count, const int* devices,
                                                   SpaceHandle base) {
  return get_space(__func__, {count, devices, false}, base);
}
OMPMEM_EXPORT SpaceHandle omp_get_devices_and_host_memspace(int count, const int* devices,
                                                            SpaceHandle base) {
  return get_space(__func__, {count, devices, true}, base);
}
OMPMEM_EXPORT SpaceHandle omp_get_device_memspace(int device, SpaceHandle base) {
  return get_space(__func__, {1, &device, false}, base);
}
OMPMEM_EXPORT SpaceHandle omp_get_device_and_host_memspace(int device, SpaceHandle base) {
  return get_space(__func__, {1, &device, true}, base);
}
OMPMEM_EXPORT SpaceHandle omp_get_devices_all_memspace(SpaceHandle base) {
  return get_space(__func__, kAllAndHost, base);
}

OMPMEM_EXPORT Handle omp_get_devices_allocator(int count, const int* devices, SpaceHandle base) {
  return get_allocator(__func__, {count, devices, false}, base);
}
OMPMEM_EXPORT Handle omp_get_devices_and_host_allocator(int count, const int* devices,
                                                        SpaceHandle base) {
  return get_allocator(__func__, {count, devices, true}, base);
}
OMPMEM_EXPORT Handle omp_get_device_allocator(int device, SpaceHandle base) {
  return get_allocator(__func__, {1, &device, false}, base);
}
OMPMEM_EXPORT Handle omp_get_device_and_host_allocator(int device, SpaceHandle base) {
  return get_allocator(__func__, {1, &device, true}, base);
}
OMPMEM_EXPORT Handle omp_get_devices_all_allocator(SpaceHandle base) {
  return get_allocator(__func__, kAllAndHost, base);
}

OMPMEM_EXPORT int omp_get_memspace_num_resources(SpaceHandle space) {
  return answer_or(
      0, __func__, [=](Problem& problem) { return plain_memory(space, problem); },
      [](const Plain& plain) { return resource_count(plain.selection, plain.asked); });
}

OMPMEM_EXPORT size_t omp_get_memspace_pagesize(SpaceHandle space) {
  return answer_or(
      size_t{0}, __func__, [=](Problem& problem) { return plain_memory(space, problem); },
      [](const Plain& plain) {
        return numa::page_size_of(plain.asked.kind.placement.memory_class);
      });
}
