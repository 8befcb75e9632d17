#include "libgomp/watch/ledger.h"

#include "libgomp/pool/page_map.h"
#include "libgomp/support/address_map.h"
#include "libgomp/support/mutex.h"

namespace ompmem::watch::ledger {

[[gnu::tls_model("initial-exec")]] constinit thread_local Latest latest{};

namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

void start_leaving(Entry& entry) {
  const uintptr_t state = entry.state.load(kRelaxed);
  if (state > Entry::kLive) entry.record.freed_at = reinterpret_cast<const void*>(state);
  entry.state.store(Entry::kLeaving, kRelaxed);
}

// Entries on their way out: collected under the lock, and retired after it.
class Leavers {
 public:
  void add(Entry& entry) {
    start_leaving(entry);
    entry.next = nullptr;
    *std::exchange(end_, &entry.next) = &entry;
  }

  bool empty() const { return !first_; }

  void retire_all(Retire retire) const {
    for (Entry* rest = first_; rest;) {
      Entry& entry = *std::exchange(rest, rest->next);
      retire(entry.record);
      give_back(entry);
    }
  }

 private:
  Entry* first_ = nullptr;
  Entry** end_ = &first_;
};

class Quarantine {
 public:
  void push(Entry& entry) {
    entry.next = nullptr;
    entry.previous = oldest_ ? newest_ : &entry;
    (oldest_ ? newest_->next : oldest_) = &entry;
    newest_ = &entry;
    bytes_ += entry.record.whole;
  }

  bool exceeds(size_t most) const { return bytes_ > most; }

  Entry& pop() { return remove(*oldest_); }

  Entry& remove(Entry& entry) {
    bytes_ -= entry.record.whole;
    Entry* const previous = std::exchange(entry.previous, nullptr);
    if (&entry == oldest_) {
      oldest_ = entry.next;
    } else {
      previous->next = entry.next;
      (entry.next ? entry.next->previous : newest_) = previous;
    }
    return entry;
  }

  void shrink(size_t most, Leavers& leavers, const Entry* spared = nullptr) {
    while (exceeds(most) && oldest_ != spared) leavers.add(pop());
  }

  // What has waited this long is in no near cache.
  void prefetch_oldest() const {
    const sanitizers::Extent extent = oldest_->record.extent();
    for (size_t offset = 0; offset < std::min(extent.whole, 8 * kCacheLine); offset += kCacheLine)
      __builtin_prefetch(extent.base + offset);
    __builtin_prefetch(extent.base + extent.whole - 1);
    for (const size_t offset : {size_t{0}, kCacheLine, sizeof(Entry) - 1})
      __builtin_prefetch(reinterpret_cast<void*>(address_of(oldest_->next) + offset));
  }

 private:
  Entry* oldest_ = nullptr;
  Entry* newest_ = nullptr;
  size_t bytes_ = 0;
};

alignas(kCacheLine) constinit Entries entries;

struct alignas(kCacheLine) Books {
  Mutex mutex{LockRank::kLedger};  // Also of `entries`.
  // Apart, so that one large free does not push out all the small blocks.
  Quarantine small, large;
  AddressMap<Entry*> of_malloc;  // By hidden address: malloc's blocks have no label to lead there.
  AddressMap<Shelf*> shelves;    // By heap.
};
constinit Books books;

// The caller of these three holds the lock.
Shelf* shelf_of(const pool::Heap& heap) {
  Shelf** shelf = books.shelves.find(&heap);
  return shelf ? *shelf : nullptr;
}

Shelf* add_shelf(const pool::Heap& heap) {
  auto* shelf = metadata::create<Shelf>();
  if (!shelf || !books.shelves.insert(&heap, shelf)) return metadata::destroy(shelf), nullptr;
  shelf->heap = &heap;
  return shelf;
}

void move_to(Shelf* shelf, Entry& entry) {
  Shelf* const old = entry.shelf.load(kRelaxed);
  if (old == shelf) return;
  if (old) old->entries.remove(&entry);
  if (shelf) shelf->entries.push_back(&entry);
  entry.shelf.store(shelf, std::memory_order_release);
}

bool is_small(const Entry& entry) { return entry.record.whole <= pool::kLargestSmall; }

// For entries that are due. Threads may share a place, and nothing is lost when one ends.
struct alignas(kCacheLine) Place {
  std::atomic<Entry*> due;
};
constexpr unsigned kPlaceBits = 4;
constinit Place places[1 << kPlaceBits] = {};

Place& own_place() { return places[address_of(&latest) * 0x9e3779b97f4a7c15 >> (64 - kPlaceBits)]; }

// Whatever label is there, for any address. A block's front red zone ends in its first page.
std::optional<pool::Label> label_near(const void* address) {
  const pool::Span* span = pool::page_map::span_of(address);
  if (!span) return std::nullopt;
  if (!span->labels) return span->label;
  const uint32_t offset = static_cast<const char*>(address) - span->base;
  return span->label_of(span->base + (offset - offset % span->block_size));
}

const void* as_key(uintptr_t hidden) { return reinterpret_cast<const void*>(hidden); }

[[gnu::noinline]] Entry* find_of_malloc(const void* block) {
  const Lock lock(books.mutex);
  Entry** entry = books.of_malloc.find(as_key(Record::hide(block)));
  return entry ? *entry : nullptr;
}

}  // namespace

Entry* take_due() { return own_place().due.exchange(nullptr, std::memory_order_acquire); }

Entry* reserve(const pool::Heap& heap, Entry* vacant) {
  if (vacant && vacant->heap() == &heap) return vacant;
  const Lock lock(books.mutex);
  Entry* entry = vacant ? vacant : entries.take_vacant();
  if (!entry || entry->heap() == &heap) return entry;
  Shelf* shelf = shelf_of(heap);
  if (!shelf && !(shelf = add_shelf(heap))) return entries.put_vacant(*entry), nullptr;
  move_to(shelf, *entry);
  return entry;
}

void give_back(Entry& entry) {
  const Lock lock(books.mutex);
  entries.put_vacant(entry);
}

bool open_for_malloc(const Record& record) {
  const Lock lock(books.mutex);
  Entry* entry = entries.take_vacant();
  if (!entry) return false;
  move_to(nullptr, *entry);
  entry->record = record;
  // A block that was given to free() has left its entry.
  Entry** stale = books.of_malloc.find(as_key(record.hidden_block));
  if (stale) entries.put_vacant(*std::exchange(*stale, entry));
  const bool added = stale || books.of_malloc.insert(as_key(record.hidden_block), entry);
  added ? entry->open() : entries.put_vacant(*entry);
  return added;
}

void close_for_malloc(Entry& entry) {
  const Lock lock(books.mutex);
  books.of_malloc.erase(as_key(entry.record.hidden_block));
  entries.put_vacant(entry);
}

Entry* entry_of(pool::Label label) { return entries.at(label.owner()); }

Entry* search(const void* block) {
  const std::optional<pool::Label> label = label_near(block);
  if (!label) return find_of_malloc(block);
  Entry* entry = entry_of(*label);
  return entry && entry->describes(block) ? entry : nullptr;
}

std::optional<Record> find_around(const void* address) {
  std::optional<Record> found;
  for_each([&](const Record& record) {
    const sanitizers::Extent extent = record.extent();
    if (address >= extent.base && address < extent.base + extent.whole &&
        (!found || record.whole < found->whole))
      found = record;
  });
  return found;
}

void for_each_live(const pool::Heap& heap, Callback<const void*, size_t> visit) {
  const Lock lock(books.mutex);
  if (const Shelf* shelf = shelf_of(heap))
    for (const Entry& entry : shelf->entries)
      if (entry.state == Entry::kLive) visit(entry.record.block(), entry.record.size);
}

size_t live_bytes(const pool::Heap& heap) {
  const Lock lock(books.mutex);
  const Shelf* shelf = shelf_of(heap);
  return shelf ? shelf->live_bytes.load(kRelaxed) : 0;
}

void quarantine(Entry& entry, Retire retire) {
  constexpr size_t kMostSmall = 4 * kMiB, kMostLarge = 64 * kMiB;
  std::atomic<Entry*>& due = own_place().due;
  Leavers leavers;
  {
    const Lock lock(books.mutex);
    entry.shelf.load(kRelaxed)->live_bytes.fetch_sub(entry.record.size, kRelaxed);
    if (is_small(entry)) [[likely]] {
      books.small.push(entry);
      // Only the holder of the lock fills a place.
      if (books.small.exceeds(kMostSmall) && !due.load(kRelaxed)) {
        Entry& oldest = books.small.pop();
        start_leaving(oldest);
        due.store(&oldest, std::memory_order_release);
      }
      books.small.shrink(kMostSmall, leavers);
      books.small.prefetch_oldest();
    } else {
      books.large.push(entry);
      books.large.shrink(kMostLarge, leavers, &entry);
    }
  }
  leavers.retire_all(retire);
}

bool empty_quarantine(Retire retire) {
  Leavers leavers;
  {
    const Lock lock(books.mutex);
    for (Place& place : places)
      if (Entry* due = place.due.exchange(nullptr)) leavers.add(*due);
    books.large.shrink(0, leavers);
    books.small.shrink(0, leavers);
  }
  leavers.retire_all(retire);
  return !leavers.empty();
}

void remove_all_of(const pool::Heap& heap, Retire retire) {
  Shelf* shelf = nullptr;
  Leavers leavers;
  {
    const Lock lock(books.mutex);
    if (!(shelf = shelf_of(heap))) return;
    for (Place& place : places)
      if (Entry* due = place.due; due && due->shelf == shelf && place.due.exchange(nullptr))
        leavers.add(*due);
    for (Entry& entry : shelf->entries) {
      if (entry.previous)
        leavers.add((is_small(entry) ? books.small : books.large).remove(entry));
      else if (entry.state == Entry::kLive)
        leavers.add(entry);
    }
    shelf->live_bytes = 0;
  }
  leavers.retire_all(retire);
  const auto others_are_retiring = [&] {
    const Lock lock(books.mutex);
    while (!shelf->entries.empty() && shelf->entries.front()->state != Entry::kLeaving)
      move_to(nullptr, *shelf->entries.front());
    return !shelf->entries.empty();
  };
  while (others_are_retiring()) nap();
}

void for_each(Callback<const Record&> visit) {
  const Lock lock(books.mutex);
  entries.for_each([=](const Entry& entry) {
    const uintptr_t state = entry.state.load(std::memory_order_acquire);
    if (state >= Entry::kLive) visit(entry.record_in(state));
  });
}

void on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kRepair) {
    entries.for_each([](Entry& entry) {
      if (entry.state != Entry::kVacant) entry.record.inherited = true;
      // The thread that was retiring it is gone.
      if (entry.state == Entry::kLeaving) entry.state = Entry::kVacant;
    });
    for (const Place& place : places)
      if (Entry* due = place.due) due->state = Entry::kLeaving;
  }
  books.mutex.hold_across_fork(phase);
}

}  // namespace ompmem::watch::ledger
