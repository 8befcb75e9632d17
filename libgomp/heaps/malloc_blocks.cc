#include "libgomp/heaps/malloc_blocks.h"

#include <cstdlib>
#include <cstring>

#include "libgomp/heaps/pool.h"
#include "libgomp/linux/allocator.h"
#include "libgomp/support/metadata.h"
#include "libgomp/tracing/events.h"

namespace ompmem::heaps::malloc_blocks {
namespace {

struct Record : AddressIndex::Entry {
  char* origin;  // What malloc gave.
  size_t lead;   // The bytes skipped there. A resize keeps them, and so need not move the data.
  pool::Label label;
};

constinit AddressIndex blocks;
constinit std::atomic<const Pool*> their_pool{nullptr};
constinit std::atomic<size_t> bytes{0}, peak_bytes{0}, requests{0};
constinit std::atomic<bool> malloc_is_ours{false};

// Zeroes before a block, which outlast its free. So free() refuses the block, as it does libgomp's,
// and a second omp_free does not take it for one of libgomp's.
constexpr size_t kGap = 64;

size_t room_for(const pool::Heap::Request& request) {
  return request.size + kGap + request.alignment;
}

// malloc maps blocks from this size on, and so starts all at one place in their pages. There they
// would compete for the same lines of every cache.
constexpr size_t kStaggeredFrom = 128 * kKiB;

size_t next_lead(size_t alignment) {
  static constinit std::atomic<size_t> turn{0};
  return turn++ * std::max(alignment, pool::Span::kColourStep) % pool::kPageSize;
}

char* block_in(const Record& record, const pool::Heap::Request& request) {
  char* const first = record.origin + record.lead + kGap;
  return first + padding(first, std::max(request.alignment, pool::kMinAlignment));
}

void enter(Record& record, Pool& pool, char* begin, size_t size) {
  memset(begin - kGap, 0, kGap);
  static_cast<Record::Entry&>(record) = {begin, begin + size, &pool};
  blocks.insert(record);
  const size_t now = bytes += size;
  for (size_t peak = peak_bytes; peak < now && !peak_bytes.compare_exchange_weak(peak, now);)
    continue;
}

// The record goes first: once the memory is freed, its address may be another thread's.
Record& withdraw(const LiveBlock& block) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a live block has one.
  Record& record = *static_cast<Record*>(blocks.find(block.address).original);
  blocks.erase(record);
  bytes -= record.size();
  return record;
}

}  // namespace

bool are_available() {
  return !Unavailable::inside_ && !malloc_is_ours.load(std::memory_order_relaxed);
}

void* allocate(Pool& pool, const pool::Heap::Request& request) {
  pool.heap()->make_room_for_others();
  Record* const record = metadata::create<Record>();
  if (!record) return nullptr;
  const Unavailable inside;
  const KeepErrno keep;
  tracing::Call call(tracing::Type::kAcquire);
  const bool staggers = request.size >= kStaggeredFrom;
  record->lead = staggers ? next_lead(request.alignment) : 0;
  // The same for every lead, so that malloc can reuse one array's place for the next.
  const size_t room = room_for(request) + (staggers ? pool::kPageSize : 0);
  record->origin = static_cast<char*>(request.zeroed ? calloc(room, 1) : malloc(room));
  if (record->origin && pool::page_map::span_of(record->origin)) {
    malloc_is_ours = true;
    ::free(std::exchange(record->origin, nullptr));
  }
  char* const block = record->origin ? block_in(*record, request) : nullptr;
  call.end(block != nullptr, {}, tracing::Source::kMalloc, block, request.size);
  if (!block) return metadata::destroy(record), nullptr;
  record->label = request.label;
  their_pool.store(&pool, std::memory_order_relaxed);
  ++requests;
  enter(*record, pool, block, request.size);
  return block;
}

void* resize(const LiveBlock& block, const pool::Heap::Request& request) {
  const Unavailable inside;
  const KeepErrno keep;
  tracing::Call call(tracing::Type::kRelease);
  Record& record = withdraw(block);
  const size_t offset = block.address - record.origin, kept = std::min(block.size, request.size);
  const size_t room = std::max(room_for(request) + record.lead, offset + kept);
  auto* const origin = static_cast<char*>(realloc(record.origin, room));
  char* resized = nullptr;
  if (origin) {
    record.origin = origin;
    resized = block_in(record, request);
    if (resized != origin + offset) memmove(resized, origin + offset, kept);
    linux::note_free_to_malloc(resized == block.address ? block.size - kept : block.size);
    record.label = request.label;
  }
  call.end_resize({{}, block.address, block.size}, tracing::Source::kMalloc, resized, request.size);
  enter(record, *block.pool, origin ? resized : block.address, origin ? request.size : block.size);
  return resized;
}

void release(const LiveBlock& block) {
  const KeepErrno keep;
  tracing::Call call(tracing::Type::kRelease);
  Record& record = withdraw(block);
  ::free(record.origin);
  linux::note_free_to_malloc(block.size);
  metadata::destroy(&record);
  call.end(true, {}, tracing::Source::kMalloc, block.address, block.size);
}

LiveBlock find(const void* address) {
  const AddressIndex::Found found = blocks.empty() ? AddressIndex::Found{} : blocks.find(address);
  if (!found.original) return {};
  return {.pool = static_cast<Pool*>(found.owner),
          .address = found.begin,
          .size = found.size(),
          .label = static_cast<const Record*>(found.original)->label,
          .is_mallocs = true};
}

LiveBlock find_if_steady(const void* address) {
  constexpr int kPatience = 100;  // Enough to outlast another thread's.
  for (int tries = 0; tries < kPatience; ++tries, nap())
    if (!blocks.is_changing()) return find(address);
  return {};
}

void count(const Pool& pool, ompmem_pool_stats& stats) {
  if (their_pool.load(std::memory_order_relaxed) != &pool) return;
  const size_t now = bytes;
  stats.misses += requests;
  stats.reserved_bytes += now;
  stats.live_bytes += now - std::min(now, stats.pending_bytes);
  stats.peak_reserved_bytes =
      std::max({stats.peak_reserved_bytes, stats.reserved_bytes, peak_bytes.load()});
}

}  // namespace ompmem::heaps::malloc_blocks
