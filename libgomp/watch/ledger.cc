#include "libgomp/watch/ledger.h"

#include <span>

#include "libgomp/pool/size_classes.h"
#include "libgomp/support/message.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/mutex.h"

namespace ompmem::watch::ledger {
namespace {

constexpr size_t kShardBits = 4;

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
    Record* record = *link;
    if (!record) abort_with("a watched block has no record, which is a bug in ompmem");
    *link = record->same_hash;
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

Shard& shard_of(uintptr_t hidden) { return shards[hash_of(hidden) >> (64 - kShardBits)]; }

Record take_out(uintptr_t hidden) {
  Shard& shard = shard_of(hidden);
  const Lock lock(shard.mutex);
  return shard.remove(hidden);
}

// Its lock is never held together with a shard's.
struct Quarantine {
  // Retires the oldest blocks, but never the newcomer. False if none left.
  bool shrink(size_t most, void (*retire)(const Record&), Record* newcomer = nullptr) {
    List<Record> leaving;
    {
      const Lock lock(mutex);
      if (newcomer) {
        records.push_back(newcomer);
        bytes += newcomer->whole;
      }
      while (bytes > most && records.front() != newcomer) {
        bytes -= records.front()->whole;
        leaving.push_back(records.pop_front());
      }
    }
    const bool any = !leaving.empty();
    while (const Record* record = leaving.pop_front()) retire(take_out(record->hidden_block));
    return any;
  }

  Mutex mutex;
  List<Record> records;
  size_t bytes = 0;
};

// Apart, so that one large free does not push out all the small blocks.
constinit Quarantine small, large;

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
  {
    const Lock lock(shard.mutex);
    record = shard.find(Record::hide(block));
  }
  if (!record) return;
  if (record->whole <= pool::kLargestSmall)
    small.shrink(4 * kMiB, retire, record);
  else
    large.shrink(64 * kMiB, retire, record);
}

bool empty_quarantine(void (*retire)(const Record&)) {
  const bool any_large = large.shrink(0, retire);
  return small.shrink(0, retire) || any_large;
}

void for_each(void (*visit)(const Record&, void* data), void* data) {
  for (Shard& shard : shards) {
    const Lock lock(shard.mutex);
    shard.for_each([=](const Record& record) { visit(record, data); });
  }
}

void on_fork(ForkPhase phase) {
  hold_across_fork(small.mutex, phase);
  hold_across_fork(large.mutex, phase);
  for (Shard& shard : shards) {
    if (phase == ForkPhase::kInChild)
      shard.for_each([](Record& record) { record.inherited = true; });
    hold_across_fork(shard.mutex, phase);
  }
}

}  // namespace ompmem::watch::ledger
