// The pools of ompmem.h from the inside, where the sanitizer builds can see them.
#include <gtest/gtest.h>

#include <map>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "libgomp/heaps/blocks.h"

namespace ompmem::test {
namespace {

TEST(AddressMap, AgreesWithAnOrderedMap) {
  std::mt19937 random(1);
  AddressMap<int> map;
  std::map<const void*, int> model;
  for (int step = 0; step < 50'000; ++step) {
    const void* key = reinterpret_cast<void*>((random() % (1 + step / 50) + 1) * 4096);
    const int* found = map.find(key);
    ASSERT_EQ(found != nullptr, model.contains(key));
    if (!found) {
      ASSERT_TRUE(map.insert(key, model[key] = step));
      continue;
    }
    ASSERT_EQ(*found, model[key]);
    map.erase(key);
    model.erase(key);
  }
  std::map<const void*, int> listed;
  map.for_each([&](const void* key, int value) { listed[key] = value; });
  EXPECT_EQ(listed, model);
  map.reset();
}

heaps::Pool& create_pool(const ompmem_pool_config& config) {
  Handle handle = 0;
  EXPECT_EQ(
      heaps::Pool::create(heaps::Pool::shared({})->provider(), config, nullptr, nullptr, handle),
      OMPMEM_SUCCESS);
  return *heaps::Pool::known(handle);
}

void* allocate_in(heaps::Pool& pool, size_t size) {
  const pool::Allocation made = heaps::allocate(pool, {size, 1, false, nullptr});
  EXPECT_TRUE(made.block) << last_error_text();
  return made.block;
}

void free_in(heaps::Pool& pool, void* address) {
  const heaps::LiveBlock block = heaps::locate(address, &pool);
  ASSERT_EQ(block.address, address);
  EXPECT_EQ(heaps::release(block, nullptr), OMPMEM_SUCCESS) << last_error_text();
}

TEST(Pools, AreDestroyedWhileOthersTrimAndTheirUsersExit) {
  const std::jthread trimmer([](const std::stop_token& stop) {
    while (!stop.stop_requested()) pool::Heap::trim_all();
  });
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
    config.reserve = round % 2 * kMiB;
    heaps::Pool& pool = create_pool(config);
    std::vector<void*> kept;
    std::atomic<bool> done{false};
    const std::jthread user([&] {
      for (int i = 0; i < 60; ++i) {
        void* block = allocate_in(pool, 1 + random() % (16 << i % 15));
        i % 3 == 0 ? kept.push_back(block) : free_in(pool, block);
      }
      done = true;
    });
    while (!done) std::this_thread::yield();
    ASSERT_EQ(pool.destroy(), OMPMEM_SUCCESS);
    for (void* block : kept) ASSERT_FALSE(heaps::locate(block).pool);
  }
}

TEST(Pools, ReuseNoBlockBeforeAFenceThatBeganAfterItsFree) {
  static std::mutex mutex;
  static std::set<void*> at_work;
  ompmem_pool_config config = OMPMEM_POOL_CONFIG_INIT;
  config.limit = 2 * kMiB;
  config.fence = [](void*) {
    const std::lock_guard lock(mutex);
    at_work.clear();
    return OMPMEM_SUCCESS;
  };
  heaps::Pool& pool = create_pool(config);
  const auto work = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (int step = 0; step < 2000; ++step) {
      void* block = allocate_in(pool, random() % 2 != 0 ? 70 * kKiB : 4 * kKiB);
      {
        const std::lock_guard lock(mutex);
        ASSERT_TRUE(at_work.insert(block).second);
      }
      free_in(pool, block);
    }
  };
  { const std::jthread first(work, 1), second(work, 2), third(work, 3); }
  ompmem_pool_stats stats = OMPMEM_POOL_STATS_INIT;
  ASSERT_EQ(pool.trim(), OMPMEM_SUCCESS);
  ASSERT_EQ(pool.get_stats(stats), OMPMEM_SUCCESS);
  EXPECT_GT(stats.fences, 0u);
  EXPECT_EQ(stats.reserved_bytes, 0u);
  EXPECT_EQ(stats.live_bytes, 0u);
  EXPECT_EQ(pool.destroy(), OMPMEM_SUCCESS);
}

}  // namespace
}  // namespace ompmem::test
