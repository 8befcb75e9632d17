// Seeded random operations on a heap, checked against a map of the live blocks.
#include <cmath>
#include <random>
#include <thread>

#include "testsuite/unit/untouchable_provider.h"

namespace ompmem::test {
namespace {

using Options = UntouchableProvider::Options;

class Model {
 public:
  explicit Model(const Options& options) : pool_(options) {}

  void run(unsigned seed, int steps) {
    std::mt19937_64 random(seed);
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      // Phases of filling and of emptying, so that chunks come and go.
      const unsigned allocation_share = step / 1000 % 2 == 0 ? 650 : 300;
      const unsigned dice = random() % 1000;
      if (dice == 0)
        pool_.heap.trim();
      else if (dice < allocation_share)
        allocate(random);
      else if (const auto victim = remove_one(random))
        dice < 900 ? TestHeap::free(victim->address) : resize(*victim, random);
    }
  }

  void expect_everything_returns() {
    for (const auto& [address, block] : live_) TestHeap::free(address);
    pool_.provider.before_release = [] { return true; };
    pool_.heap.trim();
    EXPECT_EQ(pool_.provider.held, 0u);
  }

  UntouchableProvider& provider() { return pool_.provider; }
  std::atomic<int> refusals{0};

 private:
  struct Live {
    char* address;
    size_t size;
    size_t alignment;
    pool::Label label;
  };

  static size_t random_size(std::mt19937_64& random) {
    const double top = random() % 8 == 0 ? 22.5 : 16.2;
    return static_cast<size_t>(std::exp2(std::uniform_real_distribution(0.0, top)(random)));
  }

  void allocate(std::mt19937_64& random) {
    const bool plain = random() % 3 != 0;
    const pool::Heap::Request request{
        .size = random_size(random),
        .alignment = pool::kMinAlignment << (random() % 6 == 0 ? random() % 18 : 0),
        .zeroed = random() % 4 == 0,
        .label = plain ? TestHeap::kPlainLabel : pool::Label(1 + random() % 1000000, 16),
        .plain_lists = plain ? pool_.lists : nullptr};
    auto* address = static_cast<char*>(pool_.heap.allocate(request).block);
    if (!address) {
      ++refusals;
      return;
    }
    ASSERT_EQ(pool::Block::at(address).size(), pool::block_size(request.size, request.alignment));
    ASSERT_TRUE(!request.zeroed || provider().is_zero(address, request.size));
    add({address, request.size, request.alignment, request.label});
  }

  void resize(Live live, std::mt19937_64& random) {
    pool::Block block = pool::Block::at(live.address);
    const size_t size = random() % 2 == 0 ? random_size(random) : live.size * 3 / 2;
    if (block.resize(size, live.alignment))
      live = {static_cast<char*>(block.address()), size, live.alignment, live.label};
    ASSERT_EQ(block.address(), live.address);
    add(live);
  }

  void add(Live live) {
    const size_t usable = pool::Block::at(live.address).size();
    ASSERT_GE(usable, live.size);
    ASSERT_TRUE(is_aligned(live.address, live.alignment));
    ASSERT_TRUE(provider().is_in_one_region(live.address, usable));
    provider().scribble(live.address, live.size = usable);
    const std::lock_guard lock(mutex_);
    const auto next = live_.lower_bound(live.address);
    ASSERT_TRUE(next == live_.end() || next->first >= live.address + usable);
    ASSERT_TRUE(next == live_.begin() ||
                std::prev(next)->first + std::prev(next)->second.size <= live.address);
    live_[live.address] = live;
    addresses_.push_back(live.address);
  }

  std::optional<Live> remove_one(std::mt19937_64& random) {
    const std::lock_guard lock(mutex_);
    if (addresses_.empty()) return std::nullopt;
    std::swap(addresses_[random() % addresses_.size()], addresses_.back());
    const Live live = live_.extract(addresses_.back()).mapped();
    addresses_.pop_back();
    EXPECT_TRUE(provider().is_in_one_region(live.address, live.size));
    EXPECT_EQ(pool::Block::at(live.address).label(), live.label);
    EXPECT_EQ(pool::Block::at(live.address).size(), live.size);
    return live;
  }

  TestHeap pool_;
  std::mutex mutex_;
  std::map<char*, Live> live_;
  std::vector<char*> addresses_;
};

struct Scenario {
  const char* name;
  Options options;
  bool faulty = false;
};

Options with_big_pages() {
  Options options;
  options.policy.granule = options.policy.multiple = 64 * kKiB;
  return options;
}

const Scenario kScenarios[] = {
    {"LikeMmap", {}},
    {"LikeADriver", {.flexible = false, .zeroed = false}},
    {"TightLimit", {.capacity = 8 * kMiB}},
    {"BigPages", with_big_pages()},
    {"FailingCalls", {}, true},
};

class PoolModel : public testing::TestWithParam<Scenario> {
 protected:
  static void check(unsigned seed, unsigned thread_count) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Model model(GetParam().options);
    std::atomic<unsigned> calls{0};
    if (GetParam().faulty)
      model.provider().before_acquire =
          model.provider().before_release = [&] { return ++calls % 32 > 12; };
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (unsigned i = 0; i < thread_count; ++i)
      threads.emplace_back([&, i] { model.run(seed * 100 + i, 30'000); });
    for (std::thread& thread : threads) thread.join();
    const bool may_refuse = GetParam().faulty || GetParam().options.capacity != SIZE_MAX;
    EXPECT_EQ(model.refusals > 0, may_refuse);
    model.expect_everything_returns();
  }
};

TEST_P(PoolModel, OneThread) {
  for (unsigned seed = 1; seed <= 3; ++seed) check(seed, 1);
}

TEST_P(PoolModel, ThreadsThatFreeEachOthersBlocks) { check(4, 4); }

INSTANTIATE_TEST_SUITE_P(, PoolModel, testing::ValuesIn(kScenarios),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace ompmem::test
