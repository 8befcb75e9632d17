// The runtime's half of -foffload-memory; redirect/ is the half that is linked into the program.
#include "libgomp/device/usm.h"
#include "libgomp/heaps/malloc_blocks.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/openmp/blocks.h"
#include "libgomp/openmp/fast_path.h"
#include "libgomp/openmp/modes.h"
#include "libgomp/openmp/traits.h"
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
// It is no allocator's handle, so no fast path is ever opened for it.
constexpr Handle kNotFound = kUntouchedByChoice;
static_assert(std::ranges::count(kPredefined, kNotFound, &Predefined::handle) == 0);
constinit std::atomic<Handle> found_allocator{kNotFound};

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

// kNotFound where mode_allocator() has more to do.
[[gnu::always_inline]] inline Handle known_allocator() {
  if (DriverScope::is_inside()) [[unlikely]]
    return kNotFound;
  return found_allocator.load();
}

bool may_be_ours(const void* block) {
  return block && (pool::page_map::span_of(block) || watch::is_on());
}

Handle mode_allocator() {
  if (DriverScope::is_inside()) return kNullAllocator;
  const Handle known = known_allocator();
  return known != kNotFound && !plugins::were_dropped() ? known : find_allocator();
}

template <Contents kContents, class Alignment>
[[gnu::noinline]] void* allocate_for_mode(size_t size, Handle, const void* caller,
                                          Alignment alignment) {
  const EntryScope entry;
  if (entry.interrupts()) return nullptr;
  const Handle handle = size <= pool::kLargestRequest ? mode_allocator() : kNullAllocator;
  if (handle == kNullAllocator) return nullptr;
  const tracing::FallbackFollows plain_malloc;
  const heaps::malloc_blocks::Unavailable not_seen_by_free;
  return allocate(size, alignment, kContents, handle, caller);
}

template <Contents kContents, class Alignment>
[[gnu::always_inline]] inline void* allocate_any(size_t size, const void* caller,
                                                 Alignment alignment) {
  constexpr auto kSlow = allocate_for_mode<kContents, Alignment>;
  if (!has_row(alignment)) return kSlow(size, kNotFound, caller, alignment);
  return FastPath<kContents, kSlow, const void*, Alignment>::allocate(size, known_allocator(),
                                                                      caller, alignment);
}

using Malloc = void*(size_t size, const void* caller);

struct Otherwise {
  const void* caller;
  Malloc* function;
};

[[gnu::always_inline]] inline void* pass_on(size_t size, Handle, Otherwise to, LeastAlignment) {
  return to.function(size, to.caller);
}

[[gnu::noinline]] bool free_for_mode(void* block, const void* caller) {
  return may_be_ours(block) && deallocate_if_ours(block, kNullAllocator, caller);
}

[[gnu::noinline]] void free_or_pass_on(void* block, void (*next)(void*), const void* caller) {
  if (!(ompmem_mode_state.has_blocks && ompmem_mode_free(block, caller)) &&
      !modes::pinnable::free_block(block, next))
    next(block);
}

// Nearly all of the next allocator's blocks leave here, without a frame.
[[gnu::noinline]] void free_uncached(void* block, void (*next)(void*), const void* caller) {
  const bool may_be_in_heap =
      ompmem_mode_state.has_blocks.load(std::memory_order_relaxed) &&
      (watch::level != watch::Level::kOff || pool::page_map::span_of(block));
  if (may_be_in_heap || modes::pinnable::may_know(block)) [[unlikely]]
    return free_or_pass_on(block, next, caller);
  next(block);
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
  if (zeroed) return allocate_any<Contents::kZeroed>(size, caller, alignment);
  if (alignment != 1) return allocate_any<Contents::kAny>(size, caller, alignment);
  return allocate_any<Contents::kAny>(size, caller, LeastAlignment{});
}

void* ompmem_mode_alloc_or(size_t size, const void* caller, Malloc* otherwise) {
  return FastPath<Contents::kAny, pass_on, Otherwise>::allocate(size, known_allocator(),
                                                                Otherwise{caller, otherwise});
}

void* ompmem_mode_realloc(void* block, size_t size, const void* caller) {
  const auto release = [=](void* old) { free_for_mode(old, caller); };
  if (void* resized = reallocate_cached(block, size, known_allocator(), release)) return resized;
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
  return pool::free_to_cache(block) || free_for_mode(block, caller);
}

void ompmem_mode_free_or(void* block, void (*next)(void*)) {
  const size_t bin = pool::page_map::bin_by_shortcut(block);
  if (!pool::page_map::has_shortcut(block) || bin == 0 || !pool::free_to_bin(bin, block))
      [[unlikely]]
    free_uncached(block, next, OMPMEM_CALLER);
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
