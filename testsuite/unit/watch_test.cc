// Watched blocks under OMPMEM_CHECK, below the OpenMP routines.
#include "libgomp/watch/watch.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <thread>

#include "libgomp/providers/provider.h"
#include "libgomp/watch/ledger.h"
#include "libgomp/watch/pattern.h"

namespace ompmem::test {
namespace {

constexpr size_t kQuarantine = 4 * kMiB;
constexpr size_t kWholeOf64 = 96;

// Before any test has the settings read.
[[gnu::constructor]] void turn_checks_on() { setenv("OMPMEM_CHECK", "1", 1); }

TEST(Pattern, CoversEveryByteOfARangeAndNoOther) {
  constexpr watch::Pattern kPattern(0xfd);
  for (size_t size = 0; size <= 300; ++size) {
    std::vector<char> bytes(size + 2);
    char* begin = bytes.data() + 1;
    kPattern.fill(begin, size);
    ASSERT_TRUE(bytes.front() == 0 && bytes.back() == 0) << size;
    ASSERT_TRUE(watch::is_none(kPattern.damage_in(begin, size))) << size;
    for (size_t at = 0; at < size; ++at) {
      begin[at] ^= 1;
      ASSERT_FALSE(watch::is_none(kPattern.damage_in(begin, size))) << at << " of " << size;
      ASSERT_EQ(kPattern.first_damage(begin, size), begin + at);
      begin[at] ^= 1;
    }
  }
}

class Watched : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(watch::is_checking()); }

  void TearDown() override {
    watch::forget(heap);
    watch::forget(other);
    EXPECT_EQ(records(), 0u);
  }

  static pool::Heap& new_heap() {
    static pool::Provider* provider = providers::create_builtin({}, nullptr);
    return *pool::Heap::create(*provider);
  }

  static char* allocate(pool::Heap& from, size_t size, size_t alignment = 16, bool zeroed = false) {
    return static_cast<char*>(
        watch::allocate({from, {}, size, alignment, zeroed, {}, 1, __builtin_return_address(0)})
            .block);
  }

  static char* free(char* block) {
    watch::Entry* entry = watch::live_at(block);
    if (!entry) watch::stop_at_bad_free(block, __builtin_return_address(0));
    watch::free(*entry, block, __builtin_return_address(0));
    return block;
  }

  static void churn(pool::Heap& from, size_t count) {
    for (size_t i = 0; i < count; ++i) free(allocate(from, 64));
  }

  static size_t records() {
    size_t count = 0;
    watch::ledger::for_each([&](const watch::Record&) { ++count; });
    return count;
  }

  pool::Heap& heap = new_heap();
  pool::Heap& other = new_heap();
};

TEST_F(Watched, ABlockWaitsForTheWholeQuarantineAndIsCheckedBeforeItsReuse) {
  char* block = free(allocate(heap, 64));
  churn(heap, kQuarantine / kWholeOf64 - 1);
  EXPECT_DEATH(free(block), "double free at .* block of 64 bytes");
  churn(heap, 1);
  block[33] ^= 1;
  EXPECT_DEATH(allocate(heap, 64), "write after free, at offset 33 ");
  EXPECT_DEATH(allocate(heap, 5000), "write after free, at offset 33 ");
  EXPECT_DEATH(watch::empty_quarantine(), "write after free, at offset 33 ");
  EXPECT_DEATH(watch::forget(heap), "write after free, at offset 33 ");
  block[33] ^= 1;
  EXPECT_EQ(allocate(heap, 64), block);
}

TEST_F(Watched, ReusedBlocksSuitTheirRequests) {
  std::mt19937 random(1);
  for (int step = 0; step < 100'000; ++step) {
    pool::Heap& from = random() % 4 != 0 ? heap : other;
    const size_t size = 64 * (1 + random() % 4), alignment = size_t{16} << random() % 3;
    const bool zeroed = random() % 4 == 0;
    char* block = allocate(from, size, alignment, zeroed);
    ASSERT_TRUE(is_aligned(block, alignment));
    ASSERT_TRUE(!zeroed || std::count(block, block + size, 0) == static_cast<ptrdiff_t>(size));
    ASSERT_EQ(pool::Block::at(watch::live_at(block)->record.extent().base).heap(), &from);
    free(static_cast<char*>(memset(block, 1, size)));
  }
}

TEST_F(Watched, ForgettingAHeapChecksAndDropsItsBlocksAlone) {
  char* kept = allocate(other, 100);
  char* kept_freed = free(allocate(other, 100));
  std::vector<char*> bases;
  for (const size_t size : {size_t{100}, kMiB}) {
    char* live = allocate(heap, size);
    char* freed = free(allocate(heap, size));
    EXPECT_DEATH((live[size] = 0, watch::forget(heap)), "write past the end");
    EXPECT_DEATH((freed[size / 2] = 0, watch::forget(heap)), "write after free");
    for (char* block : {live, freed})
      bases.push_back(watch::ledger::find_around(block)->extent().base);
  }
  watch::forget(heap);
  EXPECT_EQ(records(), 2u);
  EXPECT_DEATH(free(kept_freed), "double free at");
  free(kept);
  watch::empty_quarantine();
  heap.trim();
  for (char* base : bases) EXPECT_TRUE(pool::Block::at(base)) << "it went back to the heap";
}

TEST_F(Watched, EachHeapsBlocksAndBytesAgreeWithAModel) {
  std::mt19937 random(1);
  pool::Heap* const heaps[] = {&heap, &other};
  std::map<const void*, size_t> live[2];
  for (int step = 0; step < 4000; ++step) {
    const size_t which = random() % 2, size = 1 + random() % (64 << random() % 12);
    auto& model = live[which];
    if (random() % 700 == 0) {
      watch::forget(*heaps[which]);
      model.clear();
    } else if (random() % 40 >= model.size()) {
      model[allocate(*heaps[which], size)] = size;
    } else {
      free(static_cast<char*>(const_cast<void*>(model.extract(model.begin()).key())));
    }
    std::map<const void*, size_t> listed;
    watch::ledger::for_each_live(*heaps[which],
                                 [&](const void* block, size_t bytes) { listed[block] = bytes; });
    ASSERT_EQ(listed, model) << "step " << step;
    size_t sum = 0;
    for (const auto& [block, bytes] : model) sum += bytes;
    ASSERT_EQ(watch::live_bytes(*heaps[which]), sum) << "step " << step;
  }
}

TEST_F(Watched, ForgettingAHeapWaitsForAThreadThatIsRetiringItsBlock) {
  static std::atomic<bool> begun, ended;
  begun = ended = false;
  free(allocate(heap, 100));
  const std::jthread retiring(watch::ledger::empty_quarantine, [](const watch::Record&) {
    begun = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    ended = true;
  });
  while (!begun) std::this_thread::yield();
  watch::forget(heap);
  EXPECT_TRUE(ended);
}

TEST_F(Watched, NoThreadTouchesAForgottenHeapsBlocks) {
  const std::jthread neighbour([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) free(allocate(other, 30'000));
  });
  for (int round = 0; round < 100; ++round) {
    std::vector<char*> blocks(64);
    for (char*& block : blocks) block = allocate(heap, 8000);
    std::ranges::for_each(blocks, free);
    watch::forget(heap);
    // As if the memory were another's by now: a late check would stop the program.
    for (char* block : blocks) block[7999] = 0;
  }
  EXPECT_LE(records(), kQuarantine / 30'000 + 1);
}

}  // namespace
}  // namespace ompmem::test
