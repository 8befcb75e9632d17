#include "libgomp/openmp/checks.h"

#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/llvm_memory.h"
#include "libgomp/support/message.h"
#include "libgomp/watch/report.h"
#include "libgomp/watch/watch.h"

namespace ompmem::openmp {
namespace {

// Some predefined allocators go by two numbers.
Handle canonical(Handle handle) {
  if (handle == kBranchPinnedMemAlloc) return kPinnedMemAlloc;
  return handle == kManagedMemAlloc ? Handle{kUnifiedSharedMemAlloc} : handle;
}

// The allocator that was asked is right, and so is any that it may have fallen back on.
bool may_free(Handle asked, Handle handle) {
  while (canonical(asked) != canonical(handle)) {
    const Allocator* allocator = Allocator::find(asked);
    if (!allocator) return false;
    const Traits& traits = allocator->traits();
    if (traits.fallback != kAllocatorFb && traits.fallback != kDefaultMemFb) return false;
    asked = traits.fallback == kAllocatorFb ? traits.fb_data : kDefaultMemAlloc;
  }
  return true;
}

// An allocator of libomp's hands a request to its fb_data, which then counts as the one asked.
bool hands_on_through_libomp(Handle handle, Handle asked) {
  while (handle != kNullAllocator) {
    const Allocator* ours = Allocator::find(handle);
    handle = ours ? ours->traits().fb_data : llvm_memory::fallback_of(handle);
    if (!ours && handle == asked) return true;
  }
  return false;
}

// Either the one that was asked, or the one that served. A private handle ends in its owner's bits.
bool outlived_allocator(const watch::Record& record) {
  if (record.allocator < kFirstSharedHandle) return false;  // Predefined, as is its fallback.
  const bool served_itself = record.allocator >= kFastHandles &&
                             (record.allocator & pool::Label::kOwnerMask) == record.label.owner();
  return !Allocator::owner_of(record.label) ||
         (!served_itself && !Allocator::find(record.allocator));
}

}  // namespace

void check_freeing_allocator(const heaps::LiveBlock& block, Handle handle, const void* caller) {
  if (!block.watched || !block.is_allocators() || !watch::is_checking()) return;
  const watch::Record& record = block.watched->record;
  if (outlived_allocator(record))
    watch::stop("free after its allocator was destroyed", record, caller);
  if (handle != kNullAllocator && handle != record.allocator &&
      !may_free(record.allocator, handle) && !hands_on_through_libomp(handle, record.allocator))
    watch::stop("free with the wrong allocator", record, caller);
}

void check_foreign_pointer(const void* pointer, Handle handle, const void* caller) {
  if (!watch::is_checking() || is_foreign(handle)) return;
  watch::stop_if_inside_block(pointer, caller);
  abort_with(
      "free of a foreign pointer at %s: %p did not come from an OpenMP allocator, or was freed "
      "long ago",
      SiteText(caller).c_str(), pointer);
}

void check_dead_handle(Handle handle, const void* caller) {
  if (!watch::is_checking()) return;
  abort_with("use of a destroyed allocator at %s: %#zx is no allocator now",
             SiteText(caller).c_str(), handle);
}

}  // namespace ompmem::openmp
