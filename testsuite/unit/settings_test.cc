// What users type, and what they read.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "libgomp/openmp/allocator_text.h"
#include "libgomp/support/message.h"

namespace ompmem::openmp {
namespace {

TEST(AllocatorText, MeansTheSameInAnyCaseOrderAndSpacing) {
  const Traits expected{
      .kind = {.pinned = true, .placement = {.memory_class = MemoryClass::kLargeCapacity}},
      .alignment = 256,
      .pool_size = 1000,
      .fallback = kAllocatorFb,
      .fb_data = kHighBwMemAlloc};
  std::vector<std::pair<std::string, std::string>> traits{
      {"pinned", "true"},       {"alignment", "256"},         {"pool_size", "1000"},
      {"access", "cgroup"},     {"fallback", "allocator_fb"}, {"fb_data", "omp_high_bw_mem_alloc"},
      {"partition", "default"}, {"sync_hint", "serialized"}};
  std::mt19937 random(1);
  const auto typed = [&](std::string word) {
    for (char& c : word) c = static_cast<char>(random() % 2 != 0 ? toupper(c) : c);
    return std::string(random() % 3, ' ') + word + std::string(random() % 2, "\t\r "[random() % 3]);
  };
  for (int round = 0; round < 500; ++round) {
    std::ranges::shuffle(traits, random);
    std::string text = typed("omp_large_cap_mem_space") + ":";
    for (const auto& [key, value] : traits) text += typed(key) + "=" + typed(value) + ",";
    if (random() % 2 != 0) text.pop_back();
    Problem problem;
    const auto choice = parse_allocator(text, problem);
    ASSERT_TRUE(choice) << text << ": " << problem.c_str();
    ASSERT_EQ(choice->traits, expected) << text;
  }
}

TEST(AllocatorText, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"omp_pinned", "\"omp_pinned\" is no allocator"},
      {"omp_default_mem_alloc:pinned=true", "traits follow a memory space"},
      {"omp_default_mem_space:pined=true", "\"pined\" is no trait"},
      {"omp_default_mem_space:pinned", "pinned is \"\", but must be true or false"},
      {"omp_default_mem_space:pinned=thread", "pinned is \"thread\""},
      {"omp_default_mem_space:alignment=48", "alignment is 48, but must be a power of two"},
      {"omp_default_mem_space:pool_size=-1", "pool_size is \"-1\""},
      {"omp_default_mem_space:pool_size=1 000", "pool_size is \"1 000\""},
      {"omp_default_mem_space:pool_size=99999999999999999999", "99999999999999999999"},
      {"omp_default_mem_space:fb_data=1", "predefined allocator"},
      {"omp_default_mem_space:fallback=allocator_fb", "needs an allocator in fb_data"},
      {"omp_default_mem_space:pinned=true,pinned=false", "pinned is given twice"},
  };
  for (const auto& [text, complaint] : cases) {
    Problem problem;
    EXPECT_FALSE(parse_allocator(text, problem)) << text;
    EXPECT_NE(strstr(problem.c_str(), complaint), nullptr) << text << ": " << problem.c_str();
  }
}

TEST(SizeText, UsesTheLargestUnit) {
  EXPECT_STREQ(SizeText(0).c_str(), "0 bytes");
  EXPECT_STREQ(SizeText(1023).c_str(), "1023 bytes");
  EXPECT_STREQ(SizeText(64 * kKiB).c_str(), "64 KiB");
  EXPECT_STREQ(SizeText(3 * kMiB / 2).c_str(), "1.5 MiB");
  EXPECT_STREQ(SizeText(SIZE_MAX).c_str(), "15.9 EiB");
}

}  // namespace
}  // namespace ompmem::openmp
