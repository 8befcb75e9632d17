// The interface between libompmem and the objects of redirect/. Those are linked into users'
// programs, so nothing here may change, but for additions.
#pragma once

#include <atomic>
#include <cstddef>

namespace ompmem::openmp {

enum class Mode : int { kNone, kPinned, kUnified };

// Whether every library's free() will recognise our blocks.
enum class Redirect : int { kReady, kWithOwnNew, kNotInExecutable, kFreeIsTaken };

struct ModeState {
  std::atomic<size_t> smallest;  // Smaller requests are not for us; SIZE_MAX if none is.
  std::atomic<bool> has_blocks;  // Set before the first block is handed out.
  std::atomic<bool> is_off;      // No block ever was ours, or will be.
};

}  // namespace ompmem::openmp

extern "C" {
#pragma GCC visibility push(default)

extern constinit ompmem::openmp::ModeState ompmem_mode_state;

// Called by each executable and library that was linked with the flag. The first call decides.
void ompmem_mode_start(ompmem::openmp::Mode mode, ompmem::openmp::Redirect redirect);

// For `ompmem run`: ends the program if a part of it starts another mode than this one.
void ompmem_mode_expect(ompmem::openmp::Mode mode);

// These two return null to leave the request to the next allocator. None changes errno.
void* ompmem_mode_alloc(size_t size, size_t alignment, bool zeroed, const void* caller);
void* ompmem_mode_realloc(void* our_block, size_t size, const void* caller);

// A block that the thread has at hand, or else a jump to `otherwise`.
void* ompmem_mode_alloc_or(size_t size, const void* caller,
                           void* (*otherwise)(size_t size, const void* caller));

// 0 and false for a block that is not ours.
size_t ompmem_mode_size(void* block);
bool ompmem_mode_free(void* block, const void* caller);

// Called once every free and realloc in the process is sure to ask the last functions below.
// The pinned mode may be yet to start. Only a linked executable passes the unified one.
void ompmem_mode_start_tracking(ompmem::openmp::Mode mode);

// The next allocator's blocks of at least this size are reported, so that a copy can pin them or a
// trace name them. SIZE_MAX if none is. None of these changes errno.
extern constinit std::atomic<size_t> ompmem_mode_smallest_tracked;
void ompmem_mode_track(void* block, size_t size, const void* caller);

// A freed block that is still pinned, or null.
void* ompmem_mode_reuse(size_t size, size_t alignment, const void* caller);

// Before any block's free. After true it is the runtime's, which will give it to `free`. Only the
// objects of earlier releases call this themselves.
bool ompmem_mode_forget(void* block, void (*free)(void*));

// All of a free: ompmem_mode_free, then ompmem_mode_forget, then a jump to `next`.
void ompmem_mode_free_or(void* block, void (*next)(void*));

// Before any block's realloc. Unless it gives 0, the block must be copied and freed instead.
size_t ompmem_mode_pinned_size(void* block);

#pragma GCC visibility pop
}
