// The search from an address to its block, and the lock order.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <future>
#include <random>
#include <thread>

#include "libgomp/heaps/blocks.h"
#include "testsuite/unit/untouchable_provider.h"

namespace ompmem::test {
namespace {

char* at(size_t offset) { return reinterpret_cast<char*>(offset + 1); }

TEST(AddressIndex, FindsTheInnermostRangeAsAListWould) {
  using Entry = AddressIndex::Entry;
  std::mt19937 random(1);
  AddressIndex index;
  std::deque<Entry> storage;
  std::vector<Entry*> model;  // Oldest first.
  for (int step = 0; step < 6000; ++step) {
    if (random() % 400 >= model.size()) {
      const size_t begin = random() % 100 * 10;
      const Entry entry{at(begin), at(begin + (5 << random() % 5)), at(random() % 2)};
      index.insert(*model.emplace_back(&storage.emplace_back(entry)));
    } else {
      const auto chosen = model.begin() + static_cast<ptrdiff_t>(random() % model.size());
      index.erase(**chosen);
      model.erase(chosen);
    }
    const char* address = at(random() % 1100);
    const auto accept = [&](const Entry& it) { return step % 2 == 0 || it.owner == at(0); };
    const Entry* expected = nullptr;
    for (const Entry* it : model)
      if (it->begin <= address && address < it->end && accept(*it) &&
          (!expected || it->begin > expected->begin ||
           (it->begin == expected->begin && it->end <= expected->end)))
        expected = it;
    ASSERT_EQ(index.find(address, accept).original, expected) << "step " << step;
  }
}

size_t depth_of(const AddressIndex::Entry* tree) {
  return tree ? 1 + std::max(depth_of(tree->left), depth_of(tree->right)) : 0;
}

TEST(Treap, StaysShallowWhenAddressesComeInOrder) {
  std::vector<AddressIndex::Entry> entries(1 << 16);
  AddressIndex::Entry* tree = nullptr;
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i] = {at(i), at(i + 1), nullptr};
    treap::insert(tree, &entries[i]);
  }
  EXPECT_LE(depth_of(tree), 4u * 16);
}

TEST(AddressIndex, IsSearchedWhileItChanges) {
  AddressIndex index;
  std::vector<AddressIndex::Entry> entries(64);
  for (size_t i = 0; i < entries.size(); ++i)
    index.insert(entries[i] = {at(10 * i), at(10 * i + 5), nullptr});
  const std::jthread writer([&](const std::stop_token& stop) {
    for (size_t i = 1; !stop.stop_requested(); i = (i + 2) % entries.size()) {
      index.erase(entries[i]);
      index.insert(entries[i]);
    }
  });
  for (size_t step = 0; step < 100'000; ++step) {
    const size_t even = 2 * step % entries.size();
    ASSERT_EQ(index.find(at(10 * even + 4)).original, &entries[even]);
    ASSERT_FALSE(index.find(at(10 * even + 5)));
  }
}

// One reserved chunk, so that most searches are too long for a walk.
TEST(Search, FindsTheBlockAroundAnyAddressAsAMapWould) {
  TestHeap pool;
  ASSERT_FALSE(pool.heap.reserve(64 * kMiB, false));
  std::mt19937 random(1);
  std::map<char*, size_t> live;
  for (int step = 0; step < 4000; ++step) {
    const size_t size = 1 + random() % (random() % 2 != 0 ? 200 * kKiB : 16 << random() % 13);
    live[static_cast<char*>(pool.allocate(size))] = pool::block_size(size, 16);
    const auto chosen = std::next(live.begin(), static_cast<ptrdiff_t>(random() % live.size()));
    const auto [block, usable] = *chosen;
    for (const size_t offset : {size_t{0}, random() % usable, usable - 1}) {
      const pool::Block found = pool::Block::around(block + offset);
      ASSERT_EQ(static_cast<void*>(found.address()), block) << "step " << step;
      ASSERT_EQ(found.size(), usable);
    }
    if (random() % 300 >= live.size()) continue;
    TestHeap::free(block);
    live.erase(chosen);
    const pool::Block gone = pool::Block::around(block + usable - 1);
    ASSERT_TRUE(!gone || !gone.is_in_use()) << "step " << step;
    if (step % 500 == 0) pool.heap.trim();
  }
}

TEST(Search, TakesNoLockForMemoryThatIsNotOurs) {
  ASSERT_TRUE(heaps::allocate(*heaps::Pool::shared({}), {kMiB, 1, false, nullptr}).block);
  const auto tell_all = [](ForkPhase phase) {
    heaps::Pool::on_fork(phase);
    providers::Provider::on_fork(phase);
    pool::Heap::on_fork(phase);
    AddressIndex::on_fork(phase);
  };
  tell_all(ForkPhase::kLock);
  auto search = std::async(std::launch::async, [&] { return heaps::locate(&tell_all).pool; });
  const std::future_status status = search.wait_for(std::chrono::seconds(60));
  tell_all(ForkPhase::kUnlock);
  EXPECT_EQ(status, std::future_status::ready);
  EXPECT_EQ(search.get(), nullptr);
}

TEST(LockOrderDeathTest, IsChecked) {
  if (!kHasChecker) GTEST_SKIP() << "needs --enable-checker, as the sanitizer builds have";
  Mutex outer(LockRank::kPools), inner(LockRank::kExtents), peer(LockRank::kExtents);
  const auto take = [](Mutex& first, Mutex& second) { const Lock one(first), two(second); };
  take(outer, inner);
  EXPECT_DEATH(take(inner, outer), "is taken under lock");
  EXPECT_DEATH(take(inner, peer), "is taken under lock");
}

}  // namespace
}  // namespace ompmem::test
