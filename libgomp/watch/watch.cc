#include "libgomp/watch/watch.h"

#include <cstdlib>
#include <cstring>

#include "libgomp/linux/allocator.h"
#include "libgomp/plugins/plugins.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/watch/ledger.h"
#include "libgomp/watch/pattern.h"
#include "libgomp/watch/report.h"

namespace ompmem::watch {

constinit std::atomic<Level> level{Level::kUndecided};

namespace {

constexpr size_t kLeastRedZone = 16;
constexpr Pattern kRedZone(0xfa);
constexpr Pattern kFreed(0xfd);

// A tool sees a stray access when it happens. Without one, patterns show stray writes afterwards.
constinit bool uses_patterns = false;

// These tools know malloc's blocks best: they have its stacks, and find its leaks.
constinit bool prefers_malloc = false;

// A driver's memory may be gone in a forked child, and late in exit.
bool has_patterns(const Record& record) {
  return uses_patterns &&
         !(record.from_driver && (record.inherited || plugins::drivers_are_closing()));
}

// A device reset takes the driver's memory away too, and tells nobody.
[[gnu::always_inline]] inline bool still_has_patterns(const Record& record) {
  return has_patterns(record) && (!record.from_driver || is_readable(record.extent().base));
}

[[gnu::cold]] void stop_at_damage(const Record& record) {
  const auto [base, whole, block, size] = record.extent();
  const auto stop_at = [&](const char* damage, const char* what) {
    if (damage)
      abort_with("%s, at offset %td of the %s", what, damage - record.block(),
                 BlockText(record).c_str());
  };
  stop_at(kRedZone.first_damage(block + size, whole - record.front - size), "write past the end");
  stop_at(kRedZone.first_damage(base, record.front), "write before the start");
  if (record.freed_at) stop_at(kFreed.first_damage(block, size), "write after free");
}

[[gnu::always_inline]] inline void require_patterns(const Record& record) {
  const auto [base, whole, block, size] = record.extent();
  Damage damage = kRedZone.damage_in(base, record.front);
  if (record.freed_at) damage |= kFreed.damage_in(block, size);
  if (!is_none(damage | kRedZone.damage_in(block + size, whole - record.front - size))) [[unlikely]]
    stop_at_damage(record);
}

[[gnu::always_inline]] inline void stop_watching(const Record& record) {
  if (still_has_patterns(record)) require_patterns(record);
  if (!uses_patterns) sanitizers::note_returned_to_pool(record.extent());
}

void retire(const Record& record) {
  stop_watching(record);
  pool::Block::at(record.extent().base).free();
}

void retire_with_heap(const Record& record) {
  if (!record.freed_at) sanitizers::note_freed(record.extent());
  stop_watching(record);
}

void check_all_patterns() {
  if (Hold::any()) return;  // A signal handler has called exit.
  // A block that another thread is just freeing has no settled contents, and is passed over.
  ledger::empty_quarantine(retire);
  ledger::for_each([](const Record& record) {
    if (!record.freed_at && still_has_patterns(record)) require_patterns(record);
  });
}

Record record_of(const Request& request, const void* block) {
  return {.hidden_block = Record::hide(block),
          .label = request.label,
          .size = request.size,
          .whole = request.size,
          .allocator = request.allocator,
          .kind = request.kind,
          .allocated_at = request.caller};
}

[[gnu::noinline]] void* take_from_malloc(const Request& request) {
  void* block = nullptr;
  if (posix_memalign(&block, request.alignment, request.size) != 0) return nullptr;
  Record record = record_of(request, block);
  record.from_malloc = true;
  if (ledger::open_for_malloc(record))
    return request.zeroed ? memset(block, 0, request.size) : block;
  ::free(block);
  return nullptr;
}

// Memory of the pool, whose label leads to the entry.
struct Room {
  Entry* entry;
  char* base;
  size_t whole;
  bool from_driver;
  Failure failure{};
};

// While a request is short of memory, no freed block stays in quarantine.
constinit std::atomic<unsigned> starving{0};
constinit std::atomic<unsigned> flushing{0};
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned own_flushes = 0;

void flush_quarantine() {
  ++flushing, ++own_flushes;
  ledger::empty_quarantine(retire);
  --flushing, --own_flushes;
}

pool::Allocation allocate_without_quarantine(pool::Heap& heap, const pool::Heap::Request& request) {
  ++starving;
  flush_quarantine();
  // Other threads may be returning the room. One that does so from a provider's call cannot wait.
  constexpr int kMostNaps = 50'000;
  for (int naps = 0; flushing != 0 && own_flushes == 0 && naps < kMostNaps; ++naps) nap();
  const pool::Allocation made = heap.allocate(request);
  --starving;
  return made;
}

Room room_from_heap(const Request& request, size_t size, Entry* due) {
  if (due) {
    retire(due->record);
    due->state.store(Entry::kVacant, std::memory_order_release);
  }
  Entry* entry = ledger::reserve(request.heap, due);
  if (!entry) {
    flush_quarantine();
    if (!(entry = ledger::reserve(request.heap))) return {nullptr, nullptr, 0, false, kNoRecords};
  }
  const pool::Heap::Request wanted{.size = size,
                                   .alignment = request.alignment,
                                   .zeroed = request.zeroed,
                                   .label = ledger::label_for(*entry)};
  pool::Allocation made = request.heap.allocate(wanted);
  if (!made.block) made = allocate_without_quarantine(request.heap, wanted);
  if (!made.block) {
    ledger::give_back(*entry);
    return {nullptr, nullptr, 0, false, made.failure};
  }
  const bool from_driver = linux::is_from_driver(request.kind);
  if (from_driver && uses_patterns) {
    // Registered after the driver was opened, so run while its memory is still there.
    static constinit Once once;
    once.run([] { atexit(check_all_patterns); });
  }
  return {entry, static_cast<char*>(made.block), pool::block_size(size, request.alignment),
          from_driver};
}

// Whether its heap might as well have given that block for `size` bytes.
bool suits(const Entry& due, const Request& request, size_t size) {
  const Record& record = due.record;
  return size <= record.whole && record.whole < size + size / 8 + pool::kMinAlignment &&
         due.heap() == &request.heap && !record.inherited && !request.zeroed &&
         is_aligned(record.extent().base, request.alignment);
}

Room find_room(const Request& request, size_t size) {
  Entry* due = ledger::take_due();
  if (!due || !suits(*due, request, size)) return room_from_heap(request, size, due);
  stop_watching(due->record);
  request.heap.note_reuse();
  return {due, due->record.extent().base, due->record.whole, due->record.from_driver};
}

pool::Allocation take_from_pool(const Request& request) {
  // A strictly aligned block does without the front one, which would cost as much as the alignment.
  constexpr size_t kMostRedZone = 2 * kKiB;
  static_assert(kMostRedZone < pool::kPageSize, "only a large block's first page has its label");
  const size_t size = request.size;
  const size_t red_zone = std::bit_floor(std::clamp(size / 8, kLeastRedZone, kMostRedZone));
  const size_t front =
      request.alignment <= kMostRedZone ? std::max(red_zone, request.alignment) : 0;
  const auto [entry, base, whole, from_driver, failure] =
      find_room(request, front + size + red_zone);
  if (!entry) return {nullptr, failure};
  char* block = base + front;
  Record& record = entry->record = record_of(request, block);
  record.front = front;
  record.whole = whole;
  record.from_driver = from_driver;
  if (has_patterns(record)) {
    kRedZone.fill(base, front);
    kRedZone.fill(block + size, whole - front - size);
  }
  ledger::open(*entry);
  if (!uses_patterns) sanitizers::note_allocated(record.extent(), request.zeroed);
  return {block};
}

}  // namespace

Level decide_level() {
  static constinit Once once;
  once.run([] {
    const bool sanitized =
        sanitizers::has_address_sanitizer() || sanitizers::has_thread_sanitizer();
    const bool has_tool = sanitized || sanitizers::has_valgrind();
    prefers_malloc = sanitized;
    uses_patterns = settings().check && !has_tool;
    level = settings().check ? Level::kByCheck : has_tool ? Level::kByTool : Level::kOff;
  });
  return level;
}

pool::Allocation allocate(const Request& request) {
  if (!prefers_malloc || request.kind != MemoryKind{} || request.from_heap_only)
    return take_from_pool(request);
  void* block = take_from_malloc(request);
  return {block, block ? Failure{} : Failure::shortage(Cause::kSource)};
}

Entry* live_at(const void* address) {
  Entry* entry = ledger::find(address);
  return entry && entry->state == Entry::kLive ? entry : nullptr;
}

Entry* live_around(const void* address, const pool::Block& room) {
  Entry* entry = ledger::entry_of(room.label());
  const bool holds = entry && entry->state == Entry::kLive &&
                     address_of(address) - address_of(entry->record.block()) < entry->record.size;
  return holds ? entry : nullptr;
}

size_t live_bytes(const pool::Heap& heap) { return ledger::live_bytes(heap); }

void free(Entry& entry, void* block, const void* caller) {
  if (!ledger::mark_freed(entry, block, caller)) [[unlikely]]
    stop_at_bad_free(block, caller);
  if (entry.record.from_malloc) {
    ledger::close_for_malloc(entry);
    return ::free(block);
  }
  if (still_has_patterns(entry.record)) {
    require_patterns(entry.record);
    kFreed.fill(static_cast<char*>(block), entry.record.size);
  }
  if (!uses_patterns) sanitizers::note_freed(entry.record.extent());
  ledger::quarantine(entry, retire);
  if (starving != 0) [[unlikely]]
    flush_quarantine();
}

// The block may be leaving the quarantine just now, and its entry be another's already.
void stop_at_bad_free(const void* pointer, const void* caller) {
  if (const std::optional<Record> record = ledger::find_around(pointer))
    stop(
        record->block() == pointer ? "double free" : "free of a pointer into the middle of a block",
        *record, caller);
  abort_with("double free or stray pointer at %s: %p is in no live block", SiteText(caller).c_str(),
             pointer);
}

void stop(const char* what, const Record& record, const void* caller) {
  abort_with("%s at %s: the %s", what, SiteText(caller).c_str(), BlockText(record).c_str());
}

bool empty_quarantine() { return is_on() && ledger::empty_quarantine(retire); }

void forget(pool::Heap& heap) {
  if (is_on()) ledger::remove_all_of(heap, retire_with_heap);
}

void on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kRepair) starving = flushing = 0;
  if (is_on()) ledger::on_fork(phase);
}

void check_at_exit() {
  if (level != Level::kByCheck) return;
  check_all_patterns();
  report_leaks();
}

}  // namespace ompmem::watch
