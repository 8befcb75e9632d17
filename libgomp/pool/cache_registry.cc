// The life of thread caches: creation, thread exit, fork, and draining by other threads.
#include <pthread.h>

#include "libgomp/pool/thread_cache.h"
#include "libgomp/support/metadata.h"

namespace ompmem::pool {
namespace {

constinit CacheFlags no_cache{.busy = false, .closed = true};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool thread_is_exiting = false;

// Guards all below, and is held by whoever empties a cache.
constinit Mutex mutex{LockRank::kThreadCaches};
constinit List<ThreadCache> live_caches;
constinit List<ThreadCache> spare_caches;
constinit CentralLists* all_lists[kMaxCachedLists] = {};
constinit unsigned lists_count = 1;
constinit pthread_key_t exit_key = 0;
constinit bool has_exit_key = false;

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local CacheFlags* own_cache = &no_cache;

void ThreadCache::prepare_for_miss(CentralLists& lists) {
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

void ThreadCache::create_own() {
  // A cache made after the thread's destructors have run would never be retired.
  if (thread_is_exiting) return;
  ThreadCache* cache = nullptr;
  {
    const Lock lock(mutex);
    has_exit_key = has_exit_key || pthread_key_create(&exit_key, retire_own) == 0;
    if (!has_exit_key) return;
    cache =
        spare_caches.empty() ? metadata::create_zeroed<ThreadCache>() : spare_caches.pop_front();
    if (!cache) return;
    live_caches.push_front(cache);
  }
  own_cache = cache;
  pthread_setspecific(exit_key, cache);
}

void ThreadCache::retire_own(void* own) {
  auto* cache = static_cast<ThreadCache*>(own);
  thread_is_exiting = true;
  own_cache = &no_cache;
  Extents* used[kMaxCachedLists];
  size_t used_count = 0;
  {
    const Lock lock(mutex);
    for (unsigned account = 1; account < lists_count; ++account) {
      if (cache->accounts_[account].granted.load(std::memory_order_relaxed) == 0) continue;
      cache->empty(account, true);
      used[used_count++] = &all_lists[account]->extents();
    }
    cache->return_credits(nullptr);
    live_caches.remove(cache);
    spare_caches.push_front(cache);
  }
  for (Extents* extents : std::span(used, used_count)) extents->release_excess();
}

void ThreadCache::enroll(CentralLists& lists, uint16_t account) {
  const Lock lock(mutex);
  if (lists_count == kMaxCachedLists) return;
  lists.first_bin = lists_count * kClassCount;
  lists.account = account != 0 ? account : lists_count;
  all_lists[lists_count++] = &lists;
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
    cache.closed.store(false, std::memory_order_release);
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
  for (CentralLists* lists : std::span(all_lists + 1, lists_count - 1)) {
    if (lists->account != account) continue;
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
          statistics.requests += bin.pops();
          statistics.free += bin.count() * kClassSize[size_class];
        });
      });
}

void ThreadCache::empty(uint16_t account, bool return_blocks) {
  for_each_bin(account, [&](CentralLists& lists, SizeClass size_class, Bin& bin) {
    // Whoever empties a cache releases the excess afterwards.
    if (return_blocks && bin.count() != 0)
      (void)lists.put(size_class, {bin.slots() + 1, bin.count()});
    lists.cached_requests += bin.pops();
    bin = {.top = nullptr, .cursor = bin.slots(), .limit = bin.slots(), .tally = 0};
    history_[lists.first_bin + size_class].last_miss = Miss::kNone;
  });
  accounts_[account].granted.store(0, std::memory_order_relaxed);
}

void ThreadCache::on_fork(ForkPhase phase) {
  mutex.hold_across_fork(phase);
  // Another library's handler may run in the child before ours, and must not get a stale block.
  if (own_cache != &no_cache) own_cache->closed = phase == ForkPhase::kLock;
  if (phase != ForkPhase::kRepair) return;
  // Another thread may have been halfway through a change, so its blocks are given up.
  for (ThreadCache& cache : live_caches) cache.return_credits(nullptr);
  live_caches = {};
  if (own_cache == &no_cache) return;
  auto* cache = static_cast<ThreadCache*>(own_cache);
  live_caches.push_front(cache);
  for (unsigned id = 1; id < lists_count; ++id)
    if (all_lists[id]->account == id && !all_lists[id]->extents().provider().survives_fork())
      cache->empty(id, false);
}

}  // namespace ompmem::pool
