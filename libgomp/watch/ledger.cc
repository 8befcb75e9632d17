#include "libgomp/watch/ledger.h"

#include <span>

#include "libgomp/pool/size_classes.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/mutex.h"

namespace ompmem::watch::ledger {
namespace {

// Small blocks and large ones wait apart, so that one large free does not push out all the small.
struct Quarantine {
  List<Record> records;
  size_t bytes = 0;

  void push(Record* record) {
    records.push_back(record);
    bytes += record->whole;
  }

  // The newest block always stays.
  Record* pop_beyond(size_t most) {
    if (records.empty() || (most != 0 && (bytes <= most || records.front() == records.back())))
      return nullptr;
    bytes -= records.front()->whole;
    return records.pop_front();
  }
};

constexpr size_t kShardBits = 4;
constexpr size_t kSmallQuarantine = 256 * kKiB;  // In each shard.
constexpr size_t kLargeQuarantine = 64 * kMiB;

uint64_t hash_of(uintptr_t hidden) { return (hidden >> 4) * 0x9e3779b97f4a7c15; }

class alignas(kCacheLine) Shard {
 public:
  Record* find(uintptr_t hidden) const { return buckets_.empty() ? nullptr : *link_to(hidden); }

  bool add(const Record& value) {
    if (count_ >= buckets_.size() && !grow() && buckets_.empty()) return false;
    Record* record = spare_ ? std::exchange(spare_, spare_->same_hash) : metadata::create<Record>();
    if (!record) return false;
    *record = value;
    record->same_hash = std::exchange(bucket_of(value.hidden_block), record);
    ++count_;
    return true;
  }

  Record remove(uintptr_t hidden) {
    Record** link = link_to(hidden);
    Record* record = std::exchange(*link, (*link)->same_hash);
    record->same_hash = std::exchange(spare_, record);
    --count_;
    return *record;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (Record* first : buckets_)
      for (Record* record = first; record; record = record->same_hash) visit(*record);
  }

  Mutex mutex;
  Quarantine small;

 private:
  Record*& bucket_of(uintptr_t hidden) const {
    return buckets_[hash_of(hidden) << kShardBits >> (64 - std::countr_zero(buckets_.size()))];
  }

  Record** link_to(uintptr_t hidden) const {
    Record** link = &bucket_of(hidden);
    while (*link && (*link)->hidden_block != hidden) link = &(*link)->same_hash;
    return link;
  }

  bool grow() {
    const size_t size = std::max<size_t>(2 * buckets_.size(), 64);
    Record** buckets = metadata::create_zeroed<Record*>(size);
    if (!buckets) return false;
    const std::span<Record*> old = std::exchange(buckets_, {buckets, size});
    for (Record* next : old)
      while (Record* record = next)
        next = std::exchange(record->same_hash,
                             std::exchange(bucket_of(record->hidden_block), record));
    metadata::destroy(old.data(), old.size());
    return true;
  }

  std::span<Record*> buckets_;
  size_t count_ = 0;
  Record* spare_ = nullptr;
};

constinit Shard shards[1 << kShardBits];
constinit Mutex large_mutex;  // Never held together with a shard's.
constinit Quarantine large;

Shard& shard_of(uintptr_t hidden) { return shards[hash_of(hidden) >> (64 - kShardBits)]; }

Record take_out(uintptr_t hidden) {
  Shard& shard = shard_of(hidden);
  const Lock lock(shard.mutex);
  return shard.remove(hidden);
}

std::optional<Record> evict_small(Shard& shard, size_t most) {
  const Record* record = shard.small.pop_beyond(most);
  return record ? std::optional(shard.remove(record->hidden_block)) : std::nullopt;
}

bool shrink_small(Shard& shard, size_t most, void (*retire)(const Record&)) {
  for (bool any = false;; any = true) {
    std::optional<Record> record;
    {
      const Lock lock(shard.mutex);
      record = evict_small(shard, most);
    }
    if (!record) return any;
    retire(*record);
  }
}

bool shrink_large(size_t most, void (*retire)(const Record&)) {
  for (bool any = false;; any = true) {
    const Record* record = nullptr;
    {
      const Lock lock(large_mutex);
      record = large.pop_beyond(most);
    }
    if (!record) return any;
    retire(take_out(record->hidden_block));
  }
}

}  // namespace

bool add(const Record& record) {
  Shard& shard = shard_of(record.hidden_block);
  const Lock lock(shard.mutex);
  return shard.add(record);
}

std::optional<Record> find(const void* block) {
  Shard& shard = shard_of(Record::hide(block));
  const Lock lock(shard.mutex);
  const Record* record = shard.find(Record::hide(block));
  return record ? std::optional(*record) : std::nullopt;
}

std::optional<Record> find_around(const void* address) {
  std::optional<Record> found;
  for (Shard& shard : shards) {
    const Lock lock(shard.mutex);
    shard.for_each([&](const Record& record) {
      const sanitizers::Extent extent = record.extent();
      if (address >= extent.base && address < extent.base + extent.whole) found = record;
    });
  }
  return found;
}

std::optional<Record> mark_freed(const void* block, const void* caller) {
  Shard& shard = shard_of(Record::hide(block));
  const Lock lock(shard.mutex);
  Record* record = shard.find(Record::hide(block));
  if (!record) return std::nullopt;
  const Record before = *record;
  if (!record->freed_at) record->freed_at = caller;
  return before;
}

void remove(const void* block) { take_out(Record::hide(block)); }

void quarantine(const void* block, void (*retire)(const Record&)) {
  Shard& shard = shard_of(Record::hide(block));
  Record* record = nullptr;
  std::optional<Record> evicted;
  bool is_small = false, is_over = false;
  {
    const Lock lock(shard.mutex);
    record = shard.find(Record::hide(block));
    if ((is_small = record->whole <= pool::kLargestSmall)) {
      shard.small.push(record);
      evicted = evict_small(shard, kSmallQuarantine);
      is_over = shard.small.bytes > kSmallQuarantine;
    }
  }
  if (evicted) retire(*evicted);
  if (is_over) shrink_small(shard, kSmallQuarantine, retire);
  if (is_small) return;
  {
    const Lock lock(large_mutex);
    large.push(record);
  }
  shrink_large(kLargeQuarantine, retire);
}

bool empty_quarantine(void (*retire)(const Record&)) {
  bool any = shrink_large(0, retire);
  for (Shard& shard : shards) any |= shrink_small(shard, 0, retire);
  return any;
}

void for_each(void (*visit)(const Record&, void* data), void* data) {
  for (Shard& shard : shards) {
    const Lock lock(shard.mutex);
    shard.for_each([=](const Record& record) { visit(record, data); });
  }
}

void on_fork(ForkPhase phase) {
  hold_across_fork(large_mutex, phase);
  for (Shard& shard : shards) {
    if (phase == ForkPhase::kInChild)
      shard.for_each([](Record& record) { record.inherited = true; });
    hold_across_fork(shard.mutex, phase);
  }
}

}  // namespace ompmem::watch::ledger
