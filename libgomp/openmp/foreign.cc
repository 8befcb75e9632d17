#include "libgomp/openmp/foreign.h"

#include <cstring>

#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/checks.h"
#include "libgomp/openmp/llvm_memory.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/message.h"
#include "libgomp/watch/watch.h"

namespace ompmem::openmp {
namespace {

// The new block may be a device's, whichever allocator of a chain of fallbacks made it.
bool copy_or_free(void* block, size_t size, const llvm_memory::Block& from, const void* caller) {
  const auto to = llvm_memory::find_recorded(block).value_or(llvm_memory::on_host(block, size));
  if (is_on_device(block) || is_on_device(from.address)
          ? !copy_for_realloc(block, from.address, std::min(size, from.size))
          : llvm_memory::copy(to, from))
    return true;
  deallocate(block, kNullAllocator, caller);
  return false;
}

void* allocate_from_libomp(Handle handle, const heaps::Request& request) {
  if (const auto made =
          llvm_memory::allocate(request.size, request.alignment, request.zeroed, handle))
    return made->address;
  const Handle fallback = llvm_memory::fallback_of(handle);
  const Contents contents = request.zeroed ? Contents::kZeroed : Contents::kAny;
  return fallback ? allocate(request.size, request.alignment, contents, fallback, request.caller)
                  : nullptr;
}

void* allocate_from_libgomp(Handle handle, const heaps::Request& request) {
  // Its record is made at first use, and there was no memory for that.
  if (std::ranges::count(kPredefined, handle, &Predefined::handle) != 0) return nullptr;
  const runtimes::Libgomp* runtime = is_foreign(handle) ? runtimes::libgomp_allocators() : nullptr;
  if (!runtime || !runtime->aligned_alloc) {
    check_dead_handle(handle, request.caller);
    report_error("%#zx is no allocator, or has been destroyed; use one from omp_init_allocator",
                 handle);
    return nullptr;
  }
  void* block = runtime->aligned_alloc(request.alignment, request.size, handle);
  return block && request.zeroed ? memset(block, 0, request.size) : block;
}

void* ordinary_from_runtime(size_t size, size_t alignment) {
  if (const runtimes::Libgomp* runtime = runtimes::libgomp_allocators())
    return runtime->aligned_alloc ? runtime->aligned_alloc(alignment, size, kDefaultMemAlloc)
                                  : nullptr;
  const runtimes::Libomp* other = runtimes::libomp();
  return other ? other->allocate(size, alignment, kDefaultMemAlloc) : nullptr;
}

// libomp's block stays allocated, since its records take a lock.
void* reallocate_without_locks(void* block, size_t size) {
  if (const auto header = runtimes::llvm_header_of(block)) {
    void* const moved = ordinary_from_runtime(size, 1);
    return moved ? memcpy(moved, block, std::min(size, header->size)) : nullptr;
  }
  const runtimes::Libgomp* runtime = runtimes::libgomp_allocators();
  return runtime && runtime->realloc && runtimes::could_be_libgomps_block(block)
             ? runtime->realloc(block, size, kNullAllocator, kNullAllocator)
             : nullptr;
}

const runtimes::Libgomp& maker_of_foreign(void* block, Handle handle, const void* caller) {
  sanitizers::report_bad_free(block);
  check_foreign_pointer(block, handle, caller);
  const runtimes::Libgomp* runtime = runtimes::libgomp_allocators();
  if (!runtime || !runtimes::could_be_libgomps_block(block))
    abort_with("%p did not come from an OpenMP allocator, or this is a double free", block);
  return *runtime;
}

// libomp's block, if it is one. OMPMEM_CHECK accepts an unrecorded one only by its handle.
std::optional<llvm_memory::Block> libomps_block(void* block, Handle handle) {
  return watch::is_checking() && !is_foreign(handle) ? llvm_memory::find_recorded(block)
                                                     : llvm_memory::find(block);
}

void* reallocate_libomps(const llvm_memory::Block& old, size_t size, Handle handle,
                         const void* caller) {
  void* block = allocate(size, 1, Contents::kAny, handle ? handle : old.allocator, caller);
  if (!block || !copy_or_free(block, size, old, caller)) return nullptr;
  llvm_memory::release(old);
  return block;
}

}  // namespace

bool is_libomps(Handle handle) {
  return llvm_memory::is_allocator(handle) ||
         (is_foreign(handle) && !runtimes::libgomp_allocators() && runtimes::libomp());
}

void* serve_from_runtime(Handle handle, const heaps::Request& request,
                         const heaps::LiveBlock* old) {
  void* block =
      (is_libomps(handle) ? allocate_from_libomp : allocate_from_libgomp)(handle, request);
  if (!block || !old) return block;
  if (!copy_or_free(block, request.size, llvm_memory::on_host(old->address, old->size),
                    request.caller))
    return nullptr;
  release_or_report(*old, request.caller);
  return block;
}

void* serve_without_locks(const heaps::Request& request, const heaps::LiveBlock* old) {
  if (old && !old->pool->kind().is_host_accessible()) return nullptr;
  void* block = ordinary_from_runtime(request.size, request.alignment);
  if (block && old) return memcpy(block, old->address, std::min(old->size, request.size));
  return block && request.zeroed ? memset(block, 0, request.size) : block;
}

void* reallocate_foreign(void* block, size_t size, Handle handle, Handle free_handle,
                         const void* caller) {
  if (const EntryScope entry; entry.interrupts()) return reallocate_without_locks(block, size);
  if (const auto old = libomps_block(block, free_handle))
    return reallocate_libomps(*old, size, handle, caller);
  const runtimes::Libgomp& runtime = maker_of_foreign(block, free_handle, caller);
  if (!is_foreign(free_handle)) free_handle = kNullAllocator;
  if (handle == kNullAllocator || (is_foreign(handle) && !is_libomps(handle)))
    return runtime.realloc(block, size, handle, free_handle);
  void* ours = allocate(size, 1, Contents::kAny, handle, caller);
  // Only libgomp knows the old size, so it first makes the block as long as the new one.
  void* resized = ours ? runtime.realloc(block, size, kDefaultMemAlloc, free_handle) : nullptr;
  if (!resized) {
    deallocate(ours, handle, caller);
    return nullptr;
  }
  // The old block is gone by now, so if the copy fails its successor is the result.
  if (!copy_or_free(ours, size, llvm_memory::on_host(resized, size), caller)) return resized;
  runtime.free(resized, kDefaultMemAlloc);
  return ours;
}

void deallocate_foreign(void* block, Handle handle, const void* caller) {
  const EntryScope entry;
  if (entry.interrupts()) return;
  if (const auto libomps = libomps_block(block, handle)) return llvm_memory::release(*libomps);
  maker_of_foreign(block, handle, caller).free(block, is_foreign(handle) ? handle : kNullAllocator);
}

}  // namespace ompmem::openmp
