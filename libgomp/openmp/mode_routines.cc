// The runtime's half of -foffload-memory; redirect/ is the half that is linked into the program.
#include "libgomp/device/usm.h"
#include "libgomp/heaps/malloc_blocks.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/openmp/blocks.h"
#include "libgomp/openmp/fast_path.h"
#include "libgomp/openmp/modes.h"
#include "libgomp/pool/heap.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/export.h"
#include "libgomp/support/message.h"
#include "libgomp/target.h"
#include "libgomp/tracing/events.h"
#include "libgomp/tracing/sites.h"
#include "libgomp/watch/watch.h"

using namespace ompmem;
using namespace ompmem::openmp;

constinit ModeState ompmem_mode_state{.smallest = SIZE_MAX, .has_blocks = false, .is_off = false};
constinit std::atomic<size_t> ompmem_mode_smallest_tracked{SIZE_MAX};

namespace {

constinit std::atomic<Mode> mode{Mode::kNone};
constinit std::atomic<Mode> expected_mode{Mode::kNone};
constinit std::atomic<Handle> found_allocator{kNullAllocator};

const char* name_of(Mode it) { return it == Mode::kPinned ? "pinned" : "unified"; }

// The allocator for the program's own calls, or null while they are to stay with malloc.
Handle find_allocator() {
  const DriverScope scope;
  bool possible = false;
  if (mode == Mode::kUnified) {
    possible = device::any_has_usm();
  } else if (const std::optional<PageLocker> locker = page_locker_if_settled()) {
    possible = locker->plugin != nullptr;
  } else {
    return kNullAllocator;
  }
  if (!possible) {
    modes::explain_lock_limit();
    ompmem_mode_state.smallest = ompmem_mode_smallest_tracked = SIZE_MAX;
    ompmem_mode_state.is_off = !ompmem_mode_state.has_blocks;
    return kNullAllocator;
  }
  ompmem_mode_state.has_blocks = true;
  return found_allocator = mode == Mode::kUnified ? kUnifiedSharedMemAlloc : kPinnedMemAlloc;
}

// Null where mode_allocator() has more to do.
Handle known_allocator() {
  return DriverScope::is_inside() ? kNullAllocator : found_allocator.load();
}

bool may_be_ours(const void* block) {
  return block && (pool::page_map::span_of(block) || watch::is_on());
}

Handle mode_allocator() {
  if (DriverScope::is_inside()) return kNullAllocator;
  const Handle known = known_allocator();
  return known && !plugins::were_dropped() ? known : find_allocator();
}

[[gnu::noinline]] void* allocate_for_mode(size_t size, size_t alignment, bool zeroed,
                                          const void* caller) {
  const Contents contents = zeroed ? Contents::kZeroed : Contents::kAny;
  if (const Handle known = known_allocator(); known && has_row(alignment))
    if (void* block = allocate_cached(size, row_of(alignment), contents, known)) return block;
  const EntryScope entry;
  if (entry.interrupts()) return nullptr;
  const Handle handle = size <= pool::kLargestRequest ? mode_allocator() : kNullAllocator;
  if (handle == kNullAllocator) return nullptr;
  const tracing::FallbackFollows plain_malloc;
  const heaps::malloc_blocks::Unavailable not_seen_by_free;
  return allocate(size, alignment, contents, handle, caller);
}

[[gnu::noinline]] bool free_for_mode(void* block, const void* caller) {
  return may_be_ours(block) && deallocate_if_ours(block, kNullAllocator, caller);
}

}  // namespace

OMPMEM_EXPORT void GOMP_enable_pinned_mode() {
  const EntryScope entry;
  static constinit Once once;
  once.run(modes::lock_all_memory);
}

void ompmem_mode_expect(Mode wanted) { expected_mode = wanted; }

void ompmem_mode_start(Mode wanted, Redirect redirect) {
  const KeepErrno keep;
  if (const Mode expected = expected_mode; expected != Mode::kNone && expected != wanted)
    exit_with(
        "this program was linked with -foffload-memory=%s and is run with --offload-memory=%s; "
        "leave that option out",
        name_of(wanted), name_of(expected));
  Mode current = Mode::kNone;
  if (!mode.compare_exchange_strong(current, wanted) && current != wanted)
    exit_with(
        "parts of this program were linked with -foffload-memory=%s and others with "
        "-foffload-memory=%s; use one mode throughout",
        name_of(current), name_of(wanted));
  if (wanted == Mode::kPinned) GOMP_enable_pinned_mode();
  modes::enter();

  static constinit Once once;
  once.run([&] {
    if (redirect == Redirect::kNotInExecutable)
      return report_error(
          "a library was linked with -foffload-memory=%s, but the executable was not, so "
          "allocations stay as they are; link it with that flag too",
          name_of(wanted));
    if (redirect == Redirect::kFreeIsTaken)
      return report_error(
          "-foffload-memory=%s leaves allocations as they are, since the executable defines "
          "malloc() or free() itself, or hides ompmem's; link its allocator as a shared library, "
          "or add -rdynamic and make free, realloc, malloc_usable_size, _Zd* and __ompmem_* global "
          "in its version script",
          name_of(wanted));
    if (wanted == Mode::kPinned) {
      accept_device_hints();
      modes::pin_copies();
    } else {
      modes::unify();
    }
    ompmem_mode_state.smallest = wanted == Mode::kPinned ? modes::pin_threshold() : 1;
    // Else the driver's first call of that operator could be the program's first allocation.
    if (wanted == Mode::kUnified && redirect == Redirect::kWithOwnNew)
      ompmem_mode_free(ompmem_mode_alloc(1, 1, false, __builtin_return_address(0)),
                       __builtin_return_address(0));
  });
}

void* ompmem_mode_alloc(size_t size, size_t alignment, bool zeroed, const void* caller) {
  if (const Handle known = known_allocator(); known && alignment <= pool::kMinAlignment && !zeroed)
    if (void* block = allocate_fixed(size, 0, known)) [[likely]]
      return block;
  return allocate_for_mode(size, alignment, zeroed, caller);
}

void* ompmem_mode_realloc(void* block, size_t size, const void* caller) {
  const auto release = [=](void* old) { free_for_mode(old, caller); };
  if (const Handle known = known_allocator())
    if (void* resized = reallocate_cached(block, size, known, release)) return resized;
  const EntryScope entry;
  if (entry.interrupts()) return nullptr;
  const Handle handle = mode_allocator();
  const tracing::FallbackFollows plain_malloc;
  const heaps::malloc_blocks::Unavailable not_seen_by_free;
  return reallocate(block, size, handle != kNullAllocator ? handle : kHostMemAlloc, kNullAllocator,
                    caller);
}

size_t ompmem_mode_size(void* block) {
  if (const pool::Span* span = pool::plain_span_at(block)) return span->block_size;
  if (!may_be_ours(block)) return 0;
  return usable_size_if_ours(block, __builtin_return_address(0));
}

bool ompmem_mode_free(void* block, const void* caller) {
  // Threads without a cache share their flags, so a block of malloc's must not reach them.
  if (const uint16_t bin = pool::page_map::bin_of(block); bin != 0 && pool::free_to_bin(bin, block))
    return true;
  return free_for_mode(block, caller);
}

void ompmem_mode_start_tracking(Mode wanted) {
  // Programs from before this call existed had no way to compile the directive.
  if (wanted == Mode::kUnified) modes::note_flag();
  if (!ompmem_mode_state.is_off && (wanted == Mode::kPinned || tracing::is_on()))
    ompmem_mode_smallest_tracked = modes::pin_threshold();
}

void ompmem_mode_track(void* block, size_t size, const void* caller) {
  if (DriverScope::is_inside()) return;
  const EntryScope entry;
  if (entry.interrupts()) return;
  modes::pinnable::add_block(block, size, tracing::site_behind_libraries(caller));
}

void* ompmem_mode_reuse(size_t size, size_t alignment, const void* caller) {
  if (DriverScope::is_inside()) return nullptr;
  const EntryScope entry;
  if (entry.interrupts()) return nullptr;
  return modes::pinnable::reuse_block(size, alignment, tracing::site_behind_libraries(caller));
}

bool ompmem_mode_forget(void* block, void (*free)(void*)) {
  return modes::pinnable::free_block(block, free);
}

size_t ompmem_mode_pinned_size(void* block) {
  return modes::pinnable::pinned_size_or_forget(block);
}
