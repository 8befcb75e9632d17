// The report's containers against models, at sizes that its fuzzer does not reach.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "tools/report/live_blocks.h"
#include "tools/report/range_map.h"
#include "tools/report/timeline.h"

namespace ompmem::tools {
namespace {

TEST(LiveBlocks, AgreesWithAMapWhileItGrowsAndShrinks) {
  std::mt19937_64 random(1);
  LiveBlocks blocks;
  std::map<uint64_t, uint64_t> model;
  for (uint64_t step = 1; step < 400000; ++step) {
    const uint64_t address = 16 * (1 + random() % 20000);
    const bool inserts = random() % 8 < (step / 100000 % 2 == 0 ? 7 : 2);
    const auto old = inserts ? blocks.insert(address, {step, 0}) : blocks.remove(address);
    ASSERT_EQ(old ? old->size : 0, std::exchange(model[address], inserts ? step : 0)) << step;
  }
}

TEST(RangeMap, GivesTheLatestRangeAroundAnAddress) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    RangeMap<int> map;
    std::vector<std::optional<int>> model(140);
    for (int step = 0; step < 40; ++step) {
      const size_t begin = random() % 100, end = begin + random() % (2 << random() % 5);
      map.cover(begin, end, step);
      for (size_t at = begin; at < end; ++at) model[at] = step;
      for (size_t at = 0; at < model.size(); ++at) ASSERT_EQ(map.at(at), model[at]) << at;
    }
  }
}

TEST(Timeline, DrawsEverySampleAtItsHeightAndPlace) {
  constexpr size_t kParts = 100;
  std::mt19937_64 random(1);
  for (const uint64_t stride : {2, 30, 1000000007}) {
    Timeline timeline;
    std::vector<std::pair<uint64_t, uint64_t>> samples;
    uint64_t end = 0, peak = 0;
    for (int step = 0; step < 5000; ++step) {
      const uint64_t value = random() % 500 == 0 ? random() : random() % 100;
      timeline.set(end += random() % stride, value);
      samples.emplace_back(end, value);
      peak = std::max(peak, value);
    }
    const std::vector<uint64_t> parts = timeline.highs(end, kParts);
    EXPECT_EQ(*std::max_element(parts.begin(), parts.end()), peak);
    EXPECT_GT(std::count_if(parts.begin(), parts.end(), [](uint64_t high) { return high < 100; }),
              kParts / 2);
    for (const auto& [position, value] : samples) {
      const size_t part = position * kParts / (end + 1);
      ASSERT_GE(std::max(parts[part], parts[part - (part > 0)]), value) << position;
    }
  }
}

}  // namespace
}  // namespace ompmem::tools
