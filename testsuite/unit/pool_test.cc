// The pool's promises, one at a time.
#include <sys/wait.h>

#include <future>
#include <latch>
#include <random>
#include <thread>

#include "testsuite/unit/untouchable_provider.h"

namespace ompmem::test {
namespace {

TEST(SizeClasses, AreTheSmallestThatFitAndKeepTheAlignment) {
  for (size_t alignment = 16; alignment <= pool::kPageSize; alignment *= 2) {
    for (size_t size = 1; size <= pool::kLargestSmall; ++size) {
      const size_t rounded = align_up(size, alignment);
      const size_t block = pool::block_size(size, alignment);
      ASSERT_EQ(block, *std::ranges::lower_bound(pool::kClassSize, rounded));
      ASSERT_EQ(block % alignment, 0u);
      ASSERT_LE(block, rounded + rounded / 8);
    }
  }
}

TEST(SizeClasses, KnowTheirMultiples) {
  for (pool::SizeClass i = 0; i < pool::kClassCount; ++i)
    for (uint32_t offset = 0; offset < pool::kLargestSmall + pool::kPageSize; ++offset)
      if (pool::is_multiple(offset, i) != (offset % pool::kClassSize[i] == 0))
        FAIL() << offset << " and " << pool::kClassSize[i];
}

TEST(Extents, CoalesceInAnyOrderOfFreeing) {
  TestHeap pool({.policy = {.min_chunk = 4 * kMiB,
                            .max_large_chunk = 4 * kMiB,
                            .own_chunk_from = SIZE_MAX,
                            .keep = 4 * kMiB}});
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    auto blocks = pool.allocate_many(32, 128 * kKiB);
    std::ranges::shuffle(blocks, random);
    TestHeap::free_all(blocks);
    TestHeap::free(pool.allocate(4 * kMiB));
  }
  EXPECT_EQ(pool.provider.acquired, 1u);
}

TEST(Extents, AFirstTimeBlockGetsAnExactChunkAndResizesWithIt) {
  TestHeap pool;
  pool::Block block = pool::Block::at(pool.allocate(5 * kMiB + 1));
  EXPECT_EQ(pool.provider.held, 5 * kMiB + pool::kPageSize);
  ASSERT_TRUE(block.resize(9 * kMiB, 16));
  EXPECT_EQ(pool.provider.held, 9 * kMiB);
  ASSERT_TRUE(block.resize(2 * kMiB, 16));
  EXPECT_EQ(pool.provider.held, 2 * kMiB);
  EXPECT_EQ(pool.provider.acquired, 1u);
}

TEST(Extents, KeepWhatTheyHadToFetchAgainUntilTrimmed) {
  TestHeap pool;
  TestHeap::free(pool.allocate(64 * kMiB));
  EXPECT_EQ(pool.provider.held, 0u);
  for (int round = 0; round < 10; ++round) TestHeap::free(pool.allocate(64 * kMiB));
  EXPECT_EQ(pool.provider.acquired, 2u);
  pool.heap.trim();
  TestHeap::free(pool.allocate(64 * kMiB));
  EXPECT_EQ(pool.provider.held, 0u);
}

TEST(Extents, ASmallSurvivorDoesNotCrowdOutALargeRequest) {
  TestHeap pool({.capacity = 8 * kMiB});
  for (int round = 0; round < 2; ++round) TestHeap::free(pool.allocate(6 * kMiB));
  ASSERT_NE(pool.allocate(100 * kKiB), nullptr);
  ASSERT_EQ(pool.provider.acquired, 2u);
  EXPECT_NE(pool.allocate(7 * kMiB), nullptr);
}

TEST(Extents, DoNotHoardTheOutgrownBuffersOfAGrowingProgram) {
  TestHeap pool;
  for (size_t size = kMiB; size <= 300 * kMiB; size += kMiB) {
    void* block = pool.allocate(size);
    ASSERT_LE(pool.provider.held, 2 * size + 2 * kMiB);
    TestHeap::free(block);
  }
}

TEST(Extents, DoNotBreakAHugeIdleChunkForASmallRequest) {
  TestHeap pool;
  for (int round = 0; round < 2; ++round) TestHeap::free(pool.allocate(256 * kMiB));
  ASSERT_NE(pool.allocate(100 * kKiB), nullptr);
  ASSERT_NE(pool.allocate(256 * kMiB), nullptr);
  EXPECT_LE(pool.provider.held, 300 * kMiB);
}

TEST(Shortage, NoRequestFailsWhileAllThatIsLiveWouldFit) {
  TestHeap pool({.capacity = 8 * kMiB});
  pool.provider.before_release = [] {
    std::this_thread::yield();
    return true;
  };
  std::atomic<int> refusals{0};
  std::vector<std::jthread> threads(4);
  for (unsigned seed = 0; std::jthread & thread : threads) {
    thread = std::jthread([&, random = std::mt19937(++seed)]() mutable {
      for (int step = 0; step < 5000; ++step) {
        void* block = pool.allocate(1 + random() % (1900 * kKiB));
        std::this_thread::yield();
        block ? TestHeap::free(block) : void(++refusals);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(refusals, 0);
}

TEST(Shortage, ARepeatedRefusalCostsOneCallAndEndsWhenThereIsRoom) {
  TestHeap pool({.capacity = kMiB});
  void* hog = pool.allocate(kMiB);
  ASSERT_EQ(pool.allocate(64), nullptr);
  int calls = 0;
  pool.provider.before_acquire = [&] { return ++calls > 0; };
  for (int i = 0; i < 10; ++i) ASSERT_EQ(pool.allocate(64), nullptr);
  EXPECT_EQ(calls, 10);
  TestHeap::free(hog);
  TestHeap::free(pool.allocate(64));
  EXPECT_NE(pool.allocate(kMiB), nullptr);
}

TEST(Extents, ARefusedReleaseKeepsTheChunkUsableAndIsRetried) {
  TestHeap pool;
  pool.provider.before_release = [] { return false; };
  void* block = pool.allocate(8 * kMiB);
  TestHeap::free(block);
  EXPECT_EQ(pool.allocate(8 * kMiB), block);
  TestHeap::free(block);
  pool.provider.before_release = [] { return true; };
  pool.heap.trim();
  EXPECT_EQ(pool.provider.held, 0u);
}

TEST(Retention, WaitsTwiceAsLongOnceForgettingProvedWrong) {
  pool::Retention retention;
  retention.note_use(100);
  retention.gave_back(100);
  retention.fetched(250);
  EXPECT_EQ(retention.allowance(0), 100u);
  ASSERT_TRUE(retention.has_expired(15'000));
  retention.forgot(100);
  EXPECT_EQ(retention.allowance(0), 0u);
  retention.fetched(100);
  EXPECT_EQ(retention.allowance(0), 100u);
  EXPECT_FALSE(retention.has_expired(15'000));
  EXPECT_TRUE(retention.has_expired(25'000));
}

TEST(Clearing, HappensOnlyOnRequestAndOnlyWhereMemoryMayBeDirty) {
  TestHeap pool;
  for (const size_t size : {8 * kKiB, 512 * kKiB}) {
    pool.provider.cleared_bytes = 0;
    void* fresh = pool.allocate(size, 16, true);
    TestHeap::free(fresh);
    ASSERT_EQ(pool.allocate(size), fresh);
    TestHeap::free(fresh);
    EXPECT_EQ(pool.provider.cleared_bytes, 0u);
    ASSERT_EQ(pool.allocate(size, 16, true), fresh);
    EXPECT_EQ(pool.provider.cleared_bytes, size);
  }
}

TEST(Caches, DoNotKeepChunksAliveAfterALongRunOfFrees) {
  TestHeap pool;
  auto blocks = pool.allocate_many(200'000, 320);
  std::ranges::shuffle(blocks, std::mt19937(1));
  TestHeap::free_all(blocks);
  EXPECT_LE(pool.provider.held, pool.provider.policy().keep);
}

TEST(Caches, OfIdleThreadsAreDrainedBeforeARequestFails) {
  TestHeap pool({.capacity = 2 * kMiB});
  std::latch cached(1), done(1);
  std::thread idle([&] {
    for (size_t size = 16; size <= 32 * kKiB; size *= 2) TestHeap::free(pool.allocate(size));
    cached.count_down();
    done.wait();
  });
  cached.wait();
  EXPECT_NE(pool.allocate(2 * kMiB), nullptr);
  done.count_down();
  idle.join();
}

TEST(Caches, ServeOnWhileAnotherThreadIsStuckInTheProvider) {
  TestHeap pool;
  TestHeap::free_all({pool.allocate(64), pool.allocate(200 * kKiB)});
  std::latch stuck(1), resume(1);
  pool.provider.before_acquire = [&] {
    stuck.count_down();
    resume.wait();
    return true;
  };
  auto slow = std::async([&] { return pool.allocate(32 * kMiB); });
  stuck.wait();
  TestHeap::free_all(pool.allocate_many(100, 64));
  TestHeap::free_all(pool.allocate_many(1, 200 * kKiB));
  resume.count_down();
  EXPECT_NE(slow.get(), nullptr);
}

// The count stalls at the first lists, after the caches and before the lists of the cached block.
TEST(Caches, AreCountedOnceThoughATrimOrAnExitEmptiesThem) {
  TestHeap pool;
  const pool::Label label{8, 16};
  pool::CentralLists* later_lists = pool.heap.plain_lists(label);
  const auto allocate = [&] { return pool.heap.allocate({64, 16, false, label, later_lists}); };
  ASSERT_TRUE(allocate().block);
  for (const bool trims : {false, true}) {
    std::latch cached(1), counting(1);
    const std::jthread user([&] {
      TestHeap::free(allocate().block);
      cached.count_down();
      counting.wait();
      if (trims) pool.heap.trim();
    });
    cached.wait();
    pool.lists->on_fork(ForkPhase::kLock);
    auto count = std::async(std::launch::async, [&] { return pool.heap.statistics(); });
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    counting.count_down();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    pool.lists->on_fork(ForkPhase::kUnlock);
    const pool::Statistics counted = count.get();
    EXPECT_EQ(counted.free + 64, counted.held) << "trims: " << trims;
  }
}

TEST(PageMap, TellsApartLeavesThatWantOneShortcut) {
  constexpr size_t kStride = std::size(pool::page_map::shortcuts.bins) * pool::kPageSize;
  TestHeap pool({.policy = {.own_chunk_from = 0, .cache_budget = kMiB}});
  std::vector<char*> blocks;
  for (const size_t size : {1024, 2048, 4096}) {
    blocks.push_back(static_cast<char*>(pool.allocate(size)));
    pool.allocate(kStride - pool::kPageSize);
    ASSERT_EQ(blocks.back(), blocks.front() + (blocks.size() - 1) * kStride);
  }
  for (char* block : blocks) {
    EXPECT_EQ(pool::page_map::bin_of(block),
              pool.lists->first_bin + pool::class_of(pool::Block::at(block).size() - 1));
    EXPECT_EQ(pool::page_map::bin_of(block + 8 * kStride), 0);
  }
}

// The bytes that a heap holds after aligned blocks have come and gone among others.
size_t held_after_churn(size_t alignment, size_t most, bool is_plain) {
  TestHeap pool({.policy = {.cache_budget = kMiB}, .address_space = size_t{4} << 30});
  const pool::Label label(7, alignment);
  pool::CentralLists* const lists = is_plain ? pool.heap.plain_lists(label) : nullptr;
  std::mt19937 random(alignment);
  std::vector<void*> blocks(200), others(200);
  for (size_t step = 0; step < 3000 && !testing::Test::HasFailure(); ++step) {
    const size_t slot = step < blocks.size() ? step : random() % blocks.size();
    const size_t size = 1 + random() % most;
    if (blocks[slot]) TestHeap::free_all({blocks[slot], others[slot]});
    others[slot] = pool.allocate(1 + random() % most);
    blocks[slot] = pool.heap.allocate({size, alignment, false, label, lists}).block;
    EXPECT_TRUE(is_aligned(blocks[slot], alignment));
    EXPECT_EQ(pool::page_map::bin_of(blocks[slot]) != 0, is_plain);
    EXPECT_EQ(pool::Block::at(blocks[slot]).size(), align_up(size, pool::kPageSize));
  }
  const size_t held = pool.provider.held;
  if (testing::Test::HasFailure()) return held;
  TestHeap::free_all(blocks);
  TestHeap::free_all(others);
  pool.heap.trim();
  EXPECT_EQ(pool.provider.held, 0u);
  return held;
}

TEST(Heap, PlainListsAlignBeyondAPageWithinTheCachesBudget) {
  for (size_t alignment = 2 * pool::kPageSize; alignment <= 64 * kKiB; alignment *= 2)
    for (const size_t most : {pool::kPageSize, pool::kLargestSmall})
      EXPECT_LE(held_after_churn(alignment, most, true),
                held_after_churn(alignment, most, false) * 9 / 8 + kMiB)
          << "up to " << most << " bytes, aligned to " << alignment;
}

TEST(Heap, ChargesACachedBlockForItsAlignment) {
  TestHeap pool({.policy = {.cache_budget = kMiB}});
  const pool::Label label(7, 64 * kKiB);
  pool::CentralLists* const lists = pool.heap.plain_lists(label);
  std::vector<void*> blocks(60);
  for (int round = 0; round < 50; ++round) {
    for (void*& block : blocks)
      block = pool.heap.allocate({1, 64 * kKiB, false, label, lists}).block;
    TestHeap::free_all(blocks);
  }
  const auto cached = std::ranges::count_if(blocks, [&](void* block) {
    return pool::ThreadCache::has_own(lists->first_bin + pool::class_for(1, 64 * kKiB), block);
  });
  EXPECT_GT(cached, 0);
  EXPECT_LE(cached, 16);
}

TEST(Heap, TrimsDownToTheReserve) {
  TestHeap pool;
  for (int round = 0; round < 3; ++round) TestHeap::free_all(pool.allocate_many(4096, 1000));
  ASSERT_GT(pool.provider.held, 3 * kMiB);
  pool.heap.trim_to_reserve();
  EXPECT_LE(pool.provider.held, pool.provider.policy().reserve);
}

TEST(Fork, AChildReusesNothingThatDidNotSurvive) {
  TestHeap pool({.survives_fork = false});
  const std::vector<void*> inherited{pool.allocate(64), pool.allocate(200 * kKiB)};
  TestHeap::free_all({pool.allocate(64), pool.allocate(300 * kKiB)});
  void* const newest = pool.allocate(2 * kMiB);  // This provider's addresses only rise.
  pool::Heap::on_fork(ForkPhase::kLock);
  const pid_t child = fork();
  pool::Heap::on_fork(ForkPhase::kUnlock);
  if (child == 0) {
    pool::Heap::on_fork(ForkPhase::kRepair);
    TestHeap::free_all(inherited);
    _exit(pool.allocate(64) > newest && pool.allocate(200 * kKiB) > newest ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_LT(pool.allocate(64), newest);
}

TEST(MisuseDeathTest, StopsTheProgram) {
  TestHeap pool;
  auto* large = static_cast<char*>(pool.allocate(200 * kKiB));
  void* small = pool.allocate(64);
  EXPECT_DEATH(TestHeap::free(large + 16), "not the start of a live block");
  EXPECT_DEATH(TestHeap::free(large + 64 * kKiB), "not the start of a live block");
  EXPECT_DEATH(TestHeap::free_all({large, large}), "double free");
  EXPECT_DEATH(TestHeap::free_all({small, small}), "double free");
}

}  // namespace
}  // namespace ompmem::test
