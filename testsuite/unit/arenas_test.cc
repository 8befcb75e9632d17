// Large blocks on threads that meet at a heap's lock.
#include <random>
#include <thread>

#include "testsuite/unit/untouchable_provider.h"

namespace ompmem::test {
namespace {

UntouchableProvider::Options with_arenas(size_t capacity = SIZE_MAX) {
  UntouchableProvider::Options options{.flexible = false, .capacity = capacity};
  options.policy.affords_arenas = true;
  return options;
}

bool is_in_arena(const void* block) { return pool::page_map::span_of(block)->arena != 0; }

// Has a thread find the lock taken, until its blocks come from an arena.
void crowd(TestHeap& heap) {
  void* const anchor = heap.allocate(100 * kKiB);
  bool is_crowded = false;
  for (int round = 0; round < 2000 && !is_crowded; ++round) {
    std::thread other;
    heap.heap.for_each_block([&](const pool::Block&) {
      if (other.joinable()) return;
      other = std::thread([&] {
        void* block = heap.allocate(100 * kKiB);
        is_crowded = is_in_arena(block);
        TestHeap::free(block);
      });
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    });
    other.join();
  }
  TestHeap::free(anchor);
  ASSERT_TRUE(is_crowded);
}

void replace_blocks(TestHeap& heap, unsigned seed, std::vector<std::pair<char*, size_t>>& live) {
  std::mt19937 random(seed);
  for (int step = 0; step < 2000; ++step) {
    auto& [address, size] = live[random() % live.size()];
    const size_t wanted = 70'000 + random() % 830'000;
    if (pool::Block block = address ? pool::Block::around(address + size - 1) : pool::Block{}) {
      ASSERT_EQ(block.address(), address);
      ASSERT_GE(block.size(), size);
      if (step % 4 == 0 && block.resize(wanted, 16)) {
        heap.provider.scribble(address = block.address(), size = wanted);
        continue;
      }
      block.free();
    } else {
      ASSERT_EQ(address, nullptr);
    }
    address = static_cast<char*>(
        heap.heap.allocate({.size = size = wanted, .zeroed = true, .staggered = true}).block);
    ASSERT_TRUE(heap.provider.is_in_one_region(address, size));
    ASSERT_TRUE(heap.provider.is_zero(address, size));
    heap.provider.scribble(address, size);
  }
}

TEST(Arenas, KeepBlocksApartAndCountThem) {
  TestHeap heap(with_arenas());
  crowd(heap);
  std::vector<std::pair<char*, size_t>> live[3];
  std::vector<std::thread> threads;
  for (unsigned i = 0; i < std::size(live); ++i) {
    live[i].resize(24);
    threads.emplace_back([&, i] { replace_blocks(heap, i, live[i]); });
  }
  for (std::thread& thread : threads) thread.join();
  std::map<char*, size_t> all;
  for (const auto& own : live) all.insert(own.begin(), own.end());
  ASSERT_EQ(all.size(), 3 * 24u);
  size_t in_spans = 0, visited = 0;
  char* reached = nullptr;
  for (const auto& [address, size] : all) {
    EXPECT_TRUE(is_in_arena(address));
    EXPECT_GE(address, std::exchange(reached, address + size));
    in_spans += pool::page_map::span_of(address)->size;
  }
  heap.heap.for_each_block([&](const pool::Block& it) { visited += all.count(it.address()); });
  EXPECT_EQ(visited, all.size());
  const pool::Statistics statistics = heap.heap.statistics();
  EXPECT_EQ(statistics.held - statistics.free, in_spans);
  for (const auto& [address, size] : all) TestHeap::free(address);
  heap.heap.trim();
  EXPECT_EQ(heap.provider.held, 0u);
}

TEST(Arenas, GiveUpTheirRoomBeforeARefusal) {
  constexpr size_t kCapacity = 16 * kMiB, kSize = 128 * kKiB;
  TestHeap heap(with_arenas(kCapacity));
  crowd(heap);
  std::vector<void*> blocks(3);
  for (void*& block : blocks) std::thread([&] { block = heap.allocate(kSize); }).join();
  EXPECT_TRUE(std::ranges::all_of(blocks, is_in_arena));
  size_t taken = blocks.size() * kSize;
  for (const size_t size : {kSize, 4 * kKiB})
    for (void* block = nullptr; (block = heap.allocate(size)); taken += size)
      blocks.push_back(block);
  EXPECT_EQ(taken, kCapacity);
  EXPECT_FALSE(heap.heap.close());
  EXPECT_EQ(heap.provider.held, 0u);
}

}  // namespace
}  // namespace ompmem::test
