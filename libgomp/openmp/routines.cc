// The entry points that stand in for libgomp's. Each Fortran wrapper follows its C routine.
#include "libgomp/heaps/pool.h"
#include "libgomp/modes/modes.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/blocks.h"
#include "libgomp/openmp/checks.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/openmp/fast_path.h"
#include "libgomp/openmp/llvm_memory.h"
#include "libgomp/openmp/selection.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/export.h"
#include "libgomp/support/message.h"
#include "libgomp/support/shelter.h"
#include "libgomp/target.h"
#include "libgomp/watch/watch.h"

using namespace ompmem;
using namespace ompmem::openmp;

namespace {

struct Caller {
  [[gnu::always_inline]] operator const void*() const { return OMPMEM_CALLER; }
};

template <Contents kContents, class Alignment>
[[gnu::noinline]] void* allocate_slowly(size_t size, Handle handle, const void* caller,
                                        Alignment alignment) {
  return allocate(size, alignment, kContents, handle, caller);
}

template <class Alignment>
[[gnu::noinline]] void* allocate_or_exit(size_t size, Handle handle, const void* caller,
                                         Alignment alignment) {
  void* block = allocate(size, alignment, Contents::kAny, handle, caller);
  if (!block && size != 0)
    exit_with("out of memory allocating %zu bytes for an allocate clause", size);
  return block;
}

template <Contents kContents, class Alignment = LeastAlignment>
using ForRoutine =
    FastPath<kContents, allocate_slowly<kContents, Alignment>, const void*, Alignment>;

template <class Alignment = LeastAlignment>
using ForClause = FastPath<Contents::kAny, allocate_or_exit<Alignment>, const void*, Alignment>;

[[gnu::noinline]] void* allocate_without_row(size_t alignment, size_t size, Handle handle,
                                             const void* caller, Contents contents,
                                             const char* routine) {
  if (is_power_of_two(alignment)) return allocate(size, alignment, contents, handle, caller);
  report_error("%s: the alignment is %zu, but must be a power of two", routine, alignment);
  return nullptr;
}

[[gnu::noinline]] void* allocate_aligned_for_clause(size_t alignment, size_t size, Handle handle,
                                                    const void* caller) {
  if (has_row(alignment)) return ForClause<size_t>::allocate(size, handle, caller, alignment);
  if (!is_power_of_two(alignment))
    exit_with("allocate clause: the alignment is %zu, but must be a power of two", alignment);
  return allocate_or_exit(size, handle, caller, alignment);
}

[[gnu::noinline]] void free_uncached(void* block, Handle handle, const void* caller) {
  if (!pool::free_to_cache(block) &&
      (watch::is_on() || !pool::ThreadCache::push_with_credit(block, handle)))
    deallocate(block, handle, caller);
}

[[gnu::noinline]] void* reallocate_any(void* block, size_t size, Handle handle, Handle free_handle,
                                       const void* caller) {
  const auto release = [=](void* old) { deallocate(old, free_handle, caller); };
  if (void* resized = reallocate_cached(block, size, handle, release)) return resized;
  return block ? reallocate(block, size, handle, free_handle, caller)
               : ForRoutine<Contents::kAny>::allocate(size, handle, caller);
}

bool is_list(int64_t count, const Trait* list) { return count == 0 || (count > 0 && list); }

std::optional<AskedTraits> check_traits(SpaceHandle space, int64_t count, const Trait* list,
                                        Problem& problem) {
  if (!is_list(count, list))
    return problem.set("%lld traits at %p are no list; pass the array and its length",
                       static_cast<long long>(count), static_cast<const void*>(list));
  const auto traits = make_traits(space, {list, static_cast<size_t>(count)}, problem);
  if (!traits || traits->fb_data == kNullAllocator || Allocator::find(traits->fb_data) ||
      heaps::Pool::known(traits->fb_data) || is_libomps(traits->fb_data) ||
      (is_foreign(traits->fb_data) && runtimes::libgomp_allocators()))
    return traits;
  return problem.set("fb_data is %#zx, but must be a live allocator", traits->fb_data);
}

Handle init_allocator(SpaceHandle space, int64_t count, const Trait* list) {
  const EntryScope entry;
  if (entry.interrupts()) return kNullAllocator;
  if (llvm_memory::is_space(space) && is_list(count, list))
    return llvm_memory::create_allocator(space, {list, static_cast<size_t>(count)});
  Problem problem;
  if (const auto traits = check_traits(space, count, list, problem))
    if (const std::optional<Selection> memory = select_memory(*traits, problem))
      return memory->scratch_pool ? memory->scratch_pool : Allocator::create(memory->traits);
  report_error("omp_init_allocator: %s", problem.c_str());
  return kNullAllocator;
}

void destroy_allocator(Handle handle, const void* caller) {
  const EntryScope entry;
  if (entry.interrupts()) return;
  // A pool's allocator lasts as long as the pool.
  if (handle == kNullAllocator || heaps::Pool::known(handle) || Allocator::destroy(handle)) return;
  if (is_foreign(handle) && is_libomps(handle)) return llvm_memory::destroy_allocator(handle);
  if (const runtimes::Libgomp* runtime =
          is_foreign(handle) ? runtimes::libgomp_allocators() : nullptr)
    return runtime->destroy_allocator(handle);
  if (handle >= kFirstSharedHandle && !Allocator::find(handle)) check_dead_handle(handle, caller);
  report_error(
      "omp_destroy_allocator: %#zx is predefined, already destroyed or no allocator; destroy each "
      "result of omp_init_allocator once",
      handle);
}

// The runtimes go first, as they end the threads that have caches.
template <class Pause>
int pause_and_trim(Pause pause) {
  const EntryScope entry;
  if (entry.interrupts()) return -1;
  const runtimes::Libgomp* runtime = runtimes::libgomp();
  int result = runtime && runtime->pause_resource ? sheltered([&] { return pause(*runtime); }) : 0;
  if (const runtimes::Libomp* libomp = result == 0 ? runtimes::libomp() : nullptr) {
    const int of_libomp = sheltered([&] { return pause(*libomp); });
    if (!runtime) result = of_libomp;  // Otherwise the device numbers are libgomp's.
  }
  if (result != 0) return result;
  watch::empty_quarantine();
  modes::trim();
  pool::Heap::trim_all();
  return result;
}

[[gnu::always_inline]] inline void free_block(void* block, Handle handle) {
  if (!pool::free_by_shortcut(block)) [[unlikely]]
    free_uncached(block, handle, OMPMEM_CALLER);
}

template <Contents kContents>
[[gnu::always_inline]] inline void* allocate_aligned(size_t alignment, size_t size, Handle handle,
                                                     const char* routine) {
  if (!has_row(alignment)) [[unlikely]]
    return allocate_without_row(alignment, size, handle, OMPMEM_CALLER, kContents, routine);
  return ForRoutine<kContents, size_t>::allocate(size, handle, Caller(), alignment);
}

}  // namespace

OMPMEM_EXPORT void* omp_alloc(size_t size, Handle handle) {
  return ForRoutine<Contents::kAny>::allocate(size, handle, Caller());
}

OMPMEM_EXPORT void omp_free(void* block, Handle handle) { free_block(block, handle); }

OMPMEM_EXPORT void* omp_aligned_alloc(size_t alignment, size_t size, Handle handle) {
  return allocate_aligned<Contents::kAny>(alignment, size, handle, "omp_aligned_alloc");
}

OMPMEM_EXPORT void* omp_calloc(size_t count, size_t size, Handle handle) {
  return ForRoutine<Contents::kZeroed>::allocate(saturating_product(count, size), handle, Caller());
}

OMPMEM_EXPORT void* omp_aligned_calloc(size_t alignment, size_t count, size_t size, Handle handle) {
  return allocate_aligned<Contents::kZeroed>(alignment, saturating_product(count, size), handle,
                                             "omp_aligned_calloc");
}

OMPMEM_EXPORT void* omp_realloc(void* block, size_t size, Handle handle, Handle free_handle) {
  // No check looks at the allocator of a block that may go to a bin.
  const auto release = [](void* old) { deallocate(old, kNullAllocator, nullptr); };
  if (void* resized = reallocate_in_lists(block, size, handle, release)) [[likely]]
    return resized;
  return reallocate_any(block, size, handle, free_handle, OMPMEM_CALLER);
}

OMPMEM_EXPORT void* GOMP_alloc(size_t alignment, size_t size, Handle handle) {
  if (alignment > pool::kMinAlignment) [[unlikely]]
    return allocate_aligned_for_clause(alignment, size, handle, OMPMEM_CALLER);
  return ForClause<>::allocate(size, handle, Caller());
}

OMPMEM_EXPORT void GOMP_free(void* block, Handle handle) { free_block(block, handle); }

// What Clang emits most. The first argument is libomp's number for the thread.
// NOLINTBEGIN(bugprone-reserved-identifier)
OMPMEM_EXPORT void* __kmpc_alloc(int, size_t size, Handle handle) {
  return ForClause<>::allocate(size, handle, Caller());
}
OMPMEM_EXPORT void __kmpc_free(int, void* block, Handle handle) { free_block(block, handle); }
// NOLINTEND(bugprone-reserved-identifier)

OMPMEM_EXPORT Handle omp_init_allocator(SpaceHandle space, int count, const Trait* traits) {
  return init_allocator(space, count, traits);
}
OMPMEM_EXPORT Handle omp_init_allocator_(const SpaceHandle* space, const int32_t* count,
                                         const Trait* traits) {
  return init_allocator(*space, *count, traits);
}
OMPMEM_EXPORT Handle omp_init_allocator_8_(const SpaceHandle* space, const int64_t* count,
                                           const Trait* traits) {
  return init_allocator(*space, *count, traits);
}

OMPMEM_EXPORT void omp_destroy_allocator(Handle handle) {
  destroy_allocator(handle, OMPMEM_CALLER);
}
OMPMEM_EXPORT void omp_destroy_allocator_(const Handle* handle) {
  destroy_allocator(*handle, OMPMEM_CALLER);
}

OMPMEM_EXPORT void omp_set_default_allocator(Handle handle) { set_default_allocator(handle); }
OMPMEM_EXPORT void omp_set_default_allocator_(const Handle* handle) {
  set_default_allocator(*handle);
}

OMPMEM_EXPORT Handle omp_get_default_allocator() { return default_allocator(); }
OMPMEM_EXPORT Handle omp_get_default_allocator_() { return default_allocator(); }

OMPMEM_EXPORT void omp_set_default_device(int device) {
  if (device == runtimes::kOmpDefaultDevice) return;
  const EntryScope entry;
  if (device != runtimes::default_device()) divide_unified_fast_paths();
  runtimes::set_default_device(device);
  if (awaits_device_hint()) hint_device(device);
}
OMPMEM_EXPORT void omp_set_default_device_(const int32_t* device) {
  omp_set_default_device(*device);
}
OMPMEM_EXPORT void omp_set_default_device_8_(const int64_t* device) {
  omp_set_default_device(static_cast<int>(std::clamp<int64_t>(*device, INT32_MIN, INT32_MAX)));
}

OMPMEM_EXPORT int omp_pause_resource(int kind, int device) {
  return pause_and_trim([=](const auto& it) { return it.pause_resource(kind, device); });
}
OMPMEM_EXPORT int32_t omp_pause_resource_(const int32_t* kind, const int32_t* device) {
  return omp_pause_resource(*kind, *device);
}

OMPMEM_EXPORT int omp_pause_resource_all(int kind) {
  return pause_and_trim([=](const auto& it) { return it.pause_resource_all(kind); });
}
OMPMEM_EXPORT int32_t omp_pause_resource_all_(const int32_t* kind) {
  return omp_pause_resource_all(*kind);
}
