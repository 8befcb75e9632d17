// The owner's side of a cache: how deep its bins are, and what moves on a miss.
#include "libgomp/pool/thread_cache.h"

#include <algorithm>

#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

constexpr size_t kFirstDepthBytes = 2 * kKiB;
constexpr size_t kStreamingBytes = 32 * kKiB;
constexpr size_t kMaxDepth = 1024;

// Each class's part of a budget that all classes want, in 65536ths. A bin's misses fall with the
// square of its depth, so they are fewest in all when depth goes with size^(-1/3).
constexpr auto kFairShare = [] {
  const auto weight = [](size_t size) {
    size_t root = 1;
    while (root * root * root < size * size) ++root;
    return root;
  };
  size_t total = 0;
  for (const size_t size : kClassSize) total += weight(size);
  std::array<uint16_t, kClassCount> shares{};
  for (SizeClass i = 0; i < kClassCount; ++i) shares[i] = (weight(kClassSize[i]) << 16) / total;
  return shares;
}();

}  // namespace

unsigned ThreadCache::plan_refill(CentralLists& lists, SizeClass size_class) {
  if (lists.first_bin == 0) return 1;
  prepare_for_miss(lists);
  const Guard cache;
  if (!cache) return 1;
  cache->note_miss(lists, size_class, Miss::kEmpty);
  cache->accounts_[lists.account].freed_run = 0;
  return std::min<size_t>(cache->bins_[lists.first_bin + size_class].capacity() / 2 + 1, kMaxBatch);
}

std::span<void*> ThreadCache::refill(CentralLists& lists, SizeClass size_class,
                                     std::span<void*> blocks) {
  const Guard cache;
  if (!cache) return blocks;
  Bin& bin = cache->bins_[lists.first_bin + size_class];
  const size_t stored = std::min<size_t>(blocks.size(), bin.limit - bin.cursor);
  for (size_t i = stored; i-- > 0;) bin.store(blocks[i]);
  return blocks.last(blocks.size() - stored);
}

ThreadCache::Flush ThreadCache::flush(CentralLists& lists, SizeClass size_class, void* block,
                                      void* (&batch)[kMaxBatch]) {
  batch[0] = block;
  if (lists.first_bin == 0) return {1, 0};
  prepare_for_miss(lists);
  const Guard cache;
  if (!cache) return {1, 0};
  Bin& bin = cache->bins_[lists.first_bin + size_class];
  if (bin.count() != 0 && *bin.cursor == block) stop_at_double_free(block);
  cache->note_miss(lists, size_class, Miss::kFull);

  unsigned count = 1;
  if (bin.capacity() != 0) {
    count = bin.cursor == bin.limit ? std::min<size_t>((bin.capacity() + 1) / 2, kMaxBatch) : 0;
    void** const oldest = bin.slots + 1;
    std::copy_n(oldest, count, batch);
    std::copy(oldest + count, bin.cursor + 1, oldest);
    bin.cursor -= count;
    bin.store(block);
  }
  // Only long runs are reported, so that steady traffic writes nothing that threads share.
  constexpr size_t kLongRun = 256 * kKiB;
  size_t& run = cache->accounts_[lists.account].freed_run;
  run += count * lists.stride(size_class);
  return {count, run >= kLongRun ? std::exchange(run, 0) : 0};
}

bool ThreadCache::has_own(size_t bin_index, const void* block) {
  const Guard cache;
  if (!cache) return false;
  const Bin& bin = cache->bins_[bin_index];
  return bin.count() != 0 && std::find(bin.slots + 1, bin.cursor + 1, block) <= bin.cursor;
}

void ThreadCache::borrow_credit(const QuotaCredit& wanted, const std::atomic<bool>& permitted) {
  // Credit that could not be recalled would make the limit inexact.
  if (!has_barrier()) return;
  const Guard cache;
  if (!cache || !permitted) return;
  if (const QuotaCredit& other = cache->credit_for(wanted.key);
      other.key != 0 && other.label.record() != wanted.label.record())
    cache->note_eviction();
  QuotaCredit& credit = cache->credit_for(wanted.key);
  if (credit.key == wanted.key && credit.bytes > credit.most_bytes / 4 &&
      credit.bytes < credit.most_bytes / 4 * 3)
    return;
  return_credit(credit);
  const size_t bytes = wanted.quota ? wanted.quota->lend(wanted.era, wanted.key) : kLargestRequest;
  if (bytes == 0) return;
  credit = wanted;
  credit.bytes = bytes;
  credit.most_bytes = 2 * bytes;
}

void ThreadCache::return_own_credit(uint64_t key) {
  const Guard cache;
  if (cache && cache->credit_for(key).key == key) return_credit(cache->credit_for(key));
}

// Allocators that are used only once or twice earn the thread little memory.
void ThreadCache::note_eviction() {
  constexpr size_t kEvictionsPerCredit = 32;
  const size_t count = credit_mask_ + 1;
  if (++evictions_ < kEvictionsPerCredit * count) return;
  evictions_ = 0;
  if (auto* larger = metadata::create_zeroed<QuotaCredit>(2 * count))
    use_credits(larger, 2 * count);
}

void ThreadCache::use_credits(QuotaCredit* credits, size_t count) {
  return_credits(nullptr);
  // A forked child may see any of these steps, and the mask must fit the table in each.
  const size_t old_count = std::exchange(credit_mask_, 0) + 1;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  QuotaCredit* const old = std::exchange(credits_, credits);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  credit_mask_ = count - 1;
  if (old != first_credits_) metadata::destroy(old, old_count);
}

void ThreadCache::return_credits(const Quota* quota) {
  for (QuotaCredit& credit : quota ? std::span(&credit_for(quota->borrowers_key()), 1)
                                   : std::span(credits_, credit_mask_ + 1))
    if (!quota || credit.quota == quota) return_credit(credit);
}

void ThreadCache::return_credit(QuotaCredit& credit) {
  if (credit.quota) credit.quota->refund(credit.era, credit.bytes);
  credit = {};
}

// A bin deepens when it runs empty after it overflowed, for then depth would have saved both
// misses. Misses of one kind earn it only enough for an efficient batch.
void ThreadCache::note_miss(CentralLists& lists, SizeClass size_class, Miss miss) {
  const size_t index = lists.first_bin + size_class;
  const size_t depth = bins_[index].capacity();
  const Miss last = std::exchange(history_[index].last_miss, miss);
  const bool oscillates = last == Miss::kFull && miss == Miss::kEmpty;
  const bool streams =
      last == miss && depth < 2 * kMaxBatch && depth * lists.stride(size_class) < kStreamingBytes;
  if (depth == 0 || ((oscillates || streams) && depth < kMaxDepth)) deepen(lists, size_class);
}

void ThreadCache::deepen(CentralLists& lists, SizeClass size_class) {
  Bin& bin = bins_[lists.first_bin + size_class];
  BinHistory& history = history_[lists.first_bin + size_class];
  Account& account = accounts_[lists.account];
  const size_t block = lists.stride(size_class);
  const size_t budget = lists.extents().cache_budget(live_count());
  const size_t fair_depth = std::max<size_t>((budget * kFairShare[size_class] >> 16) / block, 2);
  size_t depth = bin.capacity() != 0 ? std::min<size_t>(2 * bin.capacity(), kMaxDepth)
                                     : std::clamp<size_t>(kFirstDepthBytes / block, 2, 16);
  // A bin may go beyond its share only while half the budget is unused.
  const bool is_fair = bin.capacity() < fair_depth;
  if (is_fair) depth = std::min(depth, fair_depth);
  const size_t step = (depth - bin.capacity()) * block;
  const size_t granted = account.granted.load(std::memory_order_relaxed);
  if (granted + step > (is_fair ? budget : budget / 2)) {
    account.refusals += is_fair ? 8 : 1;
    return;
  }
  void** slots = bin.slots;
  const size_t count = bin.count();
  if (depth + 1 > history.slot_count) {
    void** larger = metadata::create_zeroed<void*>(depth + 1);
    if (!larger) return;
    if (slots) std::copy_n(slots, count + 1, larger);
    metadata::destroy(std::exchange(slots, larger), history.slot_count);
    history.slot_count = depth + 1;
  }
  bin = {.cursor = slots + count, .slots = slots, .limit = slots + depth, .pops = bin.pops};
  account.granted.store(granted + step, std::memory_order_relaxed);
}

}  // namespace ompmem::pool
