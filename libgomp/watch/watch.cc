#include "libgomp/watch/watch.h"

#include <cstdlib>
#include <cstring>

#include "libgomp/plugins.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/watch/ledger.h"
#include "libgomp/watch/report.h"

namespace ompmem::watch {

constinit std::atomic<Level> level{Level::kUndecided};

namespace {

constexpr size_t kLeastRedZone = 16;
constexpr unsigned char kRedZoneByte = 0xfa;
constexpr unsigned char kFreedByte = 0xfd;

// A tool sees a stray access when it happens. Without one, patterns show stray writes afterwards.
constinit bool uses_patterns = false;

// These tools know malloc's blocks best: they have its stacks, and find its leaks.
constinit bool prefers_malloc = false;

// A driver's memory may be gone in a forked child, and late in exit.
bool has_patterns(const Record& record) {
  return uses_patterns && !(record.from_driver && (record.inherited || drivers_are_closing()));
}

// The first byte that differs from `value`, or null.
const char* first_other(const char* begin, const char* end, unsigned char value) {
  const auto differs = [=](char byte) { return static_cast<unsigned char>(byte) != value; };
  if (begin == end || (!differs(*begin) && memcmp(begin, begin + 1, end - begin - 1) == 0))
    return nullptr;
  return std::find_if(begin, end, differs);
}

void require_patterns(const Record& record) {
  if (!has_patterns(record)) return;
  const auto [base, whole, block, size] = record.extent();
  const auto require = [&](const char* begin, const char* end, unsigned char value,
                           const char* what) {
    if (const char* damage = first_other(begin, end, value))
      abort_with("%s, at offset %td of the %s", what, damage - record.block(),
                 BlockText(record).c_str());
  };
  require(block + size, base + whole, kRedZoneByte, "write past the end");
  require(base, block, kRedZoneByte, "write before the start");
  if (record.freed_at) require(block, block + size, kFreedByte, "write after free");
}

// A device reset takes the driver's memory away, and tells nobody.
bool is_gone(const Record& record) {
  return uses_patterns && record.from_driver && !is_readable(record.extent().base);
}

void retire(const Record& record) {
  if (!is_gone(record)) require_patterns(record);
  sanitizers::note_returned_to_pool(record.extent());
  pool::Block::at(record.extent().base).free();
}

void check_all_patterns() {
  // A block that another thread is just freeing has no settled contents, and is passed over.
  ledger::empty_quarantine(retire);
  ledger::for_each(
      [](const Record& record, void*) {
        if (!record.freed_at && !is_gone(record)) require_patterns(record);
      },
      nullptr);
}

char* take_from_malloc(const Request& request) {
  void* block = nullptr;
  if (posix_memalign(&block, request.alignment, request.size) != 0) return nullptr;
  return static_cast<char*>(request.zeroed ? memset(block, 0, request.size) : block);
}

char* take_from_pool(const Request& request, Record& record) {
  // A strictly aligned block does without the front one, which would cost as much as the alignment.
  constexpr size_t kMostRedZone = 2 * kKiB;
  const size_t red_zone = std::clamp(std::bit_floor(request.size / 8), kLeastRedZone, kMostRedZone);
  record.front = request.alignment <= kMostRedZone ? std::max(red_zone, request.alignment) : 0;
  const pool::Heap::Request whole{.size = record.front + request.size + red_zone,
                                  .alignment = request.alignment,
                                  .zeroed = request.zeroed};
  auto* base = static_cast<char*>(request.heap.allocate(whole));
  if (!base && ledger::empty_quarantine(retire))
    base = static_cast<char*>(request.heap.allocate(whole));
  if (!base) return nullptr;
  record.whole = pool::block_size(whole.size, whole.alignment);
  record.from_driver = backend::is_from_driver(request.kind);
  if (record.from_driver && uses_patterns) {
    // Registered after the driver was opened, so run while its memory is still there.
    static constinit Once once;
    once.run([] { atexit(check_all_patterns); });
  }
  return base + record.front;
}

// Any block of the pool is watched, so an address there that has no record is a mistake.
void require_foreign(void* pointer, const void* caller) {
  if (!pool::Heap::any_contains(pointer)) return;
  if (const auto around = ledger::find_around(pointer))
    stop("free of a pointer into the middle of a block", *around, caller);
  abort_with("double free or stray pointer at %s: %p is in no live block", SiteText(caller).c_str(),
             pointer);
}

std::optional<Record> require_live(const std::optional<Record>& record, void* block,
                                   const void* caller) {
  if (!record) require_foreign(block, caller);
  if (record && record->freed_at) stop("double free", *record, caller);
  return record;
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

void* allocate(const Request& request) {
  Record record{};
  record.size = record.whole = request.size;
  record.kind = request.kind;
  record.from_malloc = prefers_malloc && request.kind == backend::Kind{};
  record.label = request.label;
  record.allocator = request.allocator;
  record.allocated_at = request.caller;
  char* block = record.from_malloc ? take_from_malloc(request) : take_from_pool(request, record);
  if (!block) return nullptr;
  record.hidden_block = Record::hide(block);
  const sanitizers::Extent extent = record.extent();
  if (has_patterns(record)) {
    memset(extent.base, kRedZoneByte, record.front);
    memset(block + record.size, kRedZoneByte, record.whole - record.front - record.size);
  }
  if (!ledger::add(record)) {
    record.from_malloc ? ::free(block) : pool::Block::at(extent.base).free();
    return nullptr;
  }
  if (!record.from_malloc) sanitizers::note_allocated(extent, request.zeroed);
  return block;
}

std::optional<Record> find(void* block, const void* caller) {
  return require_live(ledger::find(block), block, caller);
}

std::optional<Record> free(void* block, const void* caller) {
  const std::optional<Record> record =
      require_live(ledger::mark_freed(block, caller), block, caller);
  if (!record) return record;
  if (record->from_malloc) {
    ledger::remove(block);
    ::free(block);
    return record;
  }
  if (has_patterns(*record) && !is_gone(*record)) {
    require_patterns(*record);
    memset(block, kFreedByte, record->size);
  }
  sanitizers::note_freed(record->extent());
  ledger::quarantine(block, retire);
  return record;
}

void stop(const char* what, const Record& record, const void* caller) {
  abort_with("%s at %s: the %s", what, SiteText(caller).c_str(), BlockText(record).c_str());
}

void empty_quarantine() {
  if (is_on()) ledger::empty_quarantine(retire);
}

void on_fork(ForkPhase phase) {
  if (is_on()) ledger::on_fork(phase);
}

void check_at_exit() {
  if (level != Level::kByCheck) return;
  check_all_patterns();
  report_leaks();
}

}  // namespace ompmem::watch
