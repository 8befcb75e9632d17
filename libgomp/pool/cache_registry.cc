// The life of thread caches: creation, thread exit, fork, and draining by other threads.
#include <pthread.h>

#include <bitset>

#include "libgomp/pool/thread_cache.h"
#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

// Caches cannot be outgrown where their owners cannot be kept out, and so start larger there.
constexpr unsigned kFirstRoom = 16, kFixedRoom = 160;

constinit CacheFlags no_cache{.busy = 0, .closed = true};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool thread_is_exiting = false;

// Guards all below, and is held by whoever empties a cache.
constinit Mutex mutex{LockRank::kThreadCaches};
constinit List<ThreadCache> live_caches;
constinit std::atomic<size_t> live_cache_count{0};
constinit List<ThreadCache> spare_caches;
constinit CentralLists* all_lists[kMaxCachedLists] = {};
constinit uint16_t next_on_account[kMaxCachedLists] = {};  // An account's number is its first's.
constinit unsigned lists_count = 1;
constinit unsigned room = kFirstRoom;  // Of every live and spare cache.
constinit pthread_key_t exit_key = 0;
constinit bool has_exit_key = false;

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local CacheFlags* own_cache = &no_cache;

bool is_in_own_cache() { return own_cache != &no_cache && own_cache->busy; }

void ThreadCache::prepare_for_miss(CentralLists& lists) {
  if (own_cache != &no_cache && static_cast<ThreadCache*>(own_cache)->is_outgrown_) [[unlikely]] {
    pthread_setspecific(exit_key, nullptr);
    const Lock lock(mutex);
    static_cast<ThreadCache*>(std::exchange(own_cache, &no_cache))->destroy();
  }
  if (own_cache == &no_cache) return create_own();
  // When the budget has long been short, share it out afresh: the program may have moved on to
  // other sizes.
  constexpr unsigned kRefusalsBeforeReset = 65536;
  auto* cache = static_cast<ThreadCache*>(own_cache);
  if (cache->accounts_[lists.account].refusals < kRefusalsBeforeReset) return;
  cache->accounts_[lists.account].refusals = 0;
  {
    const Lock lock(mutex);
    cache->empty(lists.account, true);
  }
  lists.extents().release_excess();
}

size_t ThreadCache::size_for(size_t lists) {
  return align_up(sizeof(ThreadCache) +
                      lists * (kClassCount * (sizeof(Bin) + sizeof(BinHistory)) + sizeof(Account)),
                  kCacheLine);
}

ThreadCache* ThreadCache::create() {
  auto* cache = static_cast<ThreadCache*>(metadata::allocate(size_for(room)));
  if (!cache) return nullptr;
  cache->room_ = room;
  cache->credits_ = cache->first_credits_;
  cache->credit_mask_ = kFirstCredits - 1;
  cache->accounts_ = reinterpret_cast<Account*>(cache->bins_ + size_t{room} * kClassCount);
  cache->history_ = reinterpret_cast<BinHistory*>(cache->accounts_ + room);
  return cache;
}

// It is empty, and in no list.
void ThreadCache::destroy() {
  for (size_t index = 0; index < size_t{room_} * kClassCount; ++index)
    if (const size_t count = history_[index].slot_count)
      metadata::destroy(bins_[index].slots, count);
  use_credits(first_credits_, kFirstCredits);
  metadata::free(this, size_for(room_));
}

void ThreadCache::create_own() {
  // A cache made after the thread's destructors have run would never be retired.
  if (thread_is_exiting) return;
  ThreadCache* cache = nullptr;
  {
    const Lock lock(mutex);
    has_exit_key = has_exit_key || pthread_key_create(&exit_key, retire_own) == 0;
    if (!has_exit_key) return;
    cache = spare_caches.empty() ? create() : spare_caches.pop_front();
    if (!cache) return;
    live_caches.push_front(cache);
    ++live_cache_count;
  }
  own_cache = cache;
  pthread_setspecific(exit_key, cache);
}

void ThreadCache::retire_own(void* own) {
  auto* cache = static_cast<ThreadCache*>(own);
  thread_is_exiting = true;
  own_cache = &no_cache;
  std::bitset<kMaxCachedLists> used;
  {
    const Lock lock(mutex);
    if (cache->is_outgrown_) return cache->destroy();
    for (unsigned account = 1; account < lists_count; ++account) {
      if (cache->accounts_[account].granted.load(std::memory_order_relaxed) == 0) continue;
      cache->empty(account, true);
      used[account] = true;
    }
    cache->use_credits(cache->first_credits_, kFirstCredits);
    live_caches.remove(cache);
    --live_cache_count;
    spare_caches.push_front(cache);
  }
  for (size_t account = 1; account < used.size(); ++account)
    if (used[account]) all_lists[account]->extents().release_excess();
}

bool ThreadCache::can_have_lists(size_t count) {
  return count <= kFixedRoom || (count <= kMaxCachedLists && has_barrier());
}

size_t ThreadCache::live_count() { return std::max<size_t>(live_cache_count, 1); }

void ThreadCache::enroll(CentralLists& lists, uint16_t account) {
  const RegistryLock lock;
  if (lists_count == 1 && !has_barrier()) room = kFixedRoom;
  if (!can_have_lists(lists_count + 1) || (lists_count == room && !make_room(lock))) return;
  lists.first_bin = lists_count * kClassCount;
  lists.account = account != 0 ? account : lists_count;
  if (account != 0)
    next_on_account[lists_count] = std::exchange(next_on_account[account], lists_count);
  all_lists[lists_count++] = &lists;
}

// The caller holds locks, so the excess that this leaves in the heaps waits for their next frees.
bool ThreadCache::make_room(const RegistryLock& lock) {
  with_closed_caches(
      lock, [](ThreadCache&) { return true; },
      [](ThreadCache& cache) {
        for (unsigned account = 1; account < lists_count; ++account)
          if (cache.accounts_[account].granted.load() != 0) cache.empty(account, true);
        cache.return_credits(nullptr);
        cache.is_outgrown_ = true;
      });
  for (ThreadCache* next = live_caches.front(); ThreadCache* cache = next;) {
    next = live_caches.next(cache);
    if (cache->is_outgrown_) live_caches.remove(cache), --live_cache_count;
  }
  if (!live_caches.empty()) return false;
  while (ThreadCache* spare = spare_caches.pop_front()) spare->destroy();
  room = std::min(2 * room, kMaxCachedLists);
  return true;
}

ThreadCache::RegistryLock::RegistryLock() : lock_(mutex) {}

template <class Concerned, class Action>
void ThreadCache::with_closed_caches(const RegistryLock&, Concerned concerned, Action action) {
  bool others = false;
  for (ThreadCache& cache : live_caches) {
    if (!concerned(cache)) continue;
    cache.closed.store(true);
    others |= &cache != own_cache;
  }
  const bool others_have_seen_it = others && barrier_on_all_threads();
  for (ThreadCache& cache : live_caches) {
    if (!cache.closed.load(std::memory_order_relaxed)) continue;
    // The own cache is busy only under a signal handler.
    if (&cache == own_cache ? !cache.busy.load() : others_have_seen_it) {
      while (cache.busy.load(std::memory_order_acquire)) nap();
      action(cache);
    }
    cache.closed.store(cache.is_outgrown_, std::memory_order_release);
  }
}

void ThreadCache::drain_all(const RegistryLock& lock, uint16_t account) {
  with_closed_caches(
      lock, [=](ThreadCache& cache) { return cache.accounts_[account].granted.load() != 0; },
      [=](ThreadCache& cache) { cache.empty(account, true); });
}

void ThreadCache::recall_credit(const Quota* quota) {
  with_closed_caches(
      RegistryLock(), [](ThreadCache&) { return true; },
      [=](ThreadCache& cache) { cache.return_credits(quota); });
}

template <class Action>
void ThreadCache::for_each_bin(uint16_t account, Action action) {
  for (unsigned id = account; id != 0; id = next_on_account[id]) {
    CentralLists* const lists = all_lists[id];
    for (SizeClass size_class = 0; size_class < kClassCount; ++size_class)
      if (Bin& bin = bins_[lists->first_bin + size_class]; bin.capacity() != 0)
        action(*lists, size_class, bin);
  }
}

void ThreadCache::forget_all(uint16_t account) {
  const Lock lock(mutex);
  for (ThreadCache& cache : live_caches)
    if (cache.accounts_[account].granted.load() != 0) cache.empty(account, false);
}

void ThreadCache::count_all(const RegistryLock& lock, uint16_t account, Statistics& statistics) {
  with_closed_caches(
      lock, [=](ThreadCache& cache) { return cache.accounts_[account].granted.load() != 0; },
      [&](ThreadCache& cache) {
        cache.for_each_bin(account, [&](CentralLists&, SizeClass size_class, const Bin& bin) {
          statistics.requests += bin.pops;
          statistics.free += bin.count() * kClassSize[size_class];
        });
      });
}

void ThreadCache::empty(uint16_t account, bool return_blocks) {
  for_each_bin(account, [&](CentralLists& lists, SizeClass size_class, Bin& bin) {
    // Whoever empties a cache releases the excess afterwards.
    if (return_blocks && bin.count() != 0)
      (void)lists.put(size_class, {bin.slots + 1, bin.count()});
    lists.cached_requests += bin.pops;
    bin = {.cursor = bin.slots, .slots = bin.slots, .limit = bin.slots, .pops = 0};
    history_[lists.first_bin + size_class].last_miss = Miss::kNone;
  });
  accounts_[account].granted.store(0, std::memory_order_relaxed);
}

void ThreadCache::on_fork(ForkPhase phase) {
  if (phase == ForkPhase::kLock) mutex.hold_across_fork(phase);
  auto* cache = own_cache != &no_cache ? static_cast<ThreadCache*>(own_cache) : nullptr;
  if (cache && cache->is_outgrown_) cache = nullptr;
  // Another library's handler may run in the child before ours, and must not get a stale block.
  if (cache) cache->closed = phase == ForkPhase::kLock;
  if (phase == ForkPhase::kUnlock) mutex.hold_across_fork(phase);
  if (phase != ForkPhase::kRepair) return;
  // Another thread may have been halfway through a change, so its blocks are given up.
  for (ThreadCache& live : live_caches) live.return_credits(nullptr);
  live_caches = {};
  live_cache_count = cache != nullptr;
  if (!cache) return;
  live_caches.push_front(cache);
  for (unsigned id = 1; id < lists_count; ++id)
    if (cache->accounts_[id].granted != 0 && !all_lists[id]->extents().provider().survives_fork())
      cache->empty(id, false);
}

}  // namespace ompmem::pool
