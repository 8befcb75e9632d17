#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <functional>
#include <map>
#include <mutex>

#include "libgomp/pool/heap.h"

namespace ompmem::test {

// Hands out address space that faults when touched, and checks every call that the pool makes.
// It models the contents as a set of dirty ranges. Heaps last for ever, so it is never deleted.
class UntouchableProvider final : public pool::Provider {
 public:
  struct Options {
    bool flexible = true;
    bool zeroed = true;
    bool survives_fork = true;
    size_t capacity = SIZE_MAX;
    pool::Policy policy = {.growth_divisor = 8,
                           .min_chunk = 64 * kKiB,
                           .max_small_chunk = 2 * kMiB,
                           .max_large_chunk = 8 * kMiB,
                           .own_chunk_from = 1 * kMiB,
                           .keep = 1 * kMiB,
                           .reserve = 512 * kKiB,
                           .cache_budget = 1 * kMiB};
    // No address is used twice. ThreadSanitizer leaves room for only about ten of this size.
    size_t address_space = size_t{256} << 30;
  };

  static constexpr Failure kShortage = Failure::shortage(Cause::kSource);

  static UntouchableProvider& create(const Options& options) {
    static auto& all = *new std::vector<UntouchableProvider*>;
    return *all.emplace_back(new UntouchableProvider(options));
  }

  // Called without the provider's lock; false fails the call.
  std::function<bool()> before_acquire = [] { return true; };
  std::function<bool()> before_release = [] { return true; };
  std::atomic<size_t> held{0}, acquired{0}, released{0}, resized{0}, cleared_bytes{0};

  pool::Policy policy() override { return options_.policy; }
  bool survives_fork() const override { return options_.survives_fork; }

  Failure acquire(pool::Region& region, size_t size, size_t alignment, bool) override {
    EXPECT_EQ(size % options_.policy.granule, 0u);
    if (!before_acquire()) return kShortage;
    const std::lock_guard lock(mutex_);
    if (size > options_.capacity - held) return kShortage;
    region = {.base = place(size, alignment),
              .size = size,
              .zeroed = options_.zeroed,
              .flexible = options_.flexible};
    if (!options_.zeroed) add(dirty_, region.base, size);
    ++acquired;
    return {};
  }

  Failure release(const pool::Region& region) override {
    if (!before_release()) return kRefused;
    const std::lock_guard lock(mutex_);
    const auto whole = containing(regions_, region.base, region.size);
    EXPECT_NE(whole, regions_.end());
    if (!options_.flexible) {
      EXPECT_EQ(*whole, Ranges::value_type(region.base, region.base + region.size));
    }
    vacate(region.base, region.size);
    ++released;
    return {};
  }

  Failure resize(pool::Region& region, size_t size, size_t alignment) override {
    const std::lock_guard lock(mutex_);
    EXPECT_TRUE(options_.flexible);
    EXPECT_NE(containing(regions_, region.base, region.size), regions_.end());
    if (size <= region.size) {
      vacate(region.base + size, region.size - size);
    } else {
      if (size - region.size > options_.capacity - held) return kShortage;
      vacate(region.base, region.size);
      region.base = place(size, alignment);
      add(dirty_, region.base, region.size);
    }
    region.size = size;
    ++resized;
    return {};
  }

  Failure zero(void* memory, size_t size) override {
    const std::lock_guard lock(mutex_);
    subtract(dirty_, static_cast<char*>(memory), size);
    cleared_bytes += size;
    return {};
  }

  Failure copy(void* to, const void*, size_t size) override {
    scribble(to, size);
    return {};
  }

  void scribble(void* memory, size_t size) {
    const std::lock_guard lock(mutex_);
    add(dirty_, static_cast<char*>(memory), size);
  }

  bool is_zero(void* memory, size_t size) {
    const std::lock_guard lock(mutex_);
    const auto after = dirty_.lower_bound(static_cast<char*>(memory) + size);
    return after == dirty_.begin() || std::prev(after)->second <= memory;
  }

  bool is_in_one_region(void* memory, size_t size) {
    const std::lock_guard lock(mutex_);
    return containing(regions_, static_cast<char*>(memory), size) != regions_.end();
  }

 private:
  using Ranges = std::map<char*, char*>;  // Disjoint, from start to end.

  explicit UntouchableProvider(const Options& options)
      : options_(options),
        next_(static_cast<char*>(mmap(nullptr, options.address_space, PROT_NONE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
        end_(next_ + options.address_space) {
    EXPECT_NE(static_cast<void*>(next_), MAP_FAILED) << "ask for less address_space";
  }

  // Regions follow each other without a gap, to tempt the pool into merging across them.
  char* place(size_t size, size_t alignment) {
    char* base = next_ + padding(next_, std::max(alignment, options_.policy.granule));
    next_ = base + size;
    EXPECT_LE(next_, end_);
    regions_[base] = next_;
    held += size;
    return base;
  }

  void vacate(char* base, size_t size) {
    subtract(regions_, base, size);
    subtract(dirty_, base, size);
    held -= size;
  }

  static Ranges::iterator containing(Ranges& ranges, char* base, size_t size) {
    const auto after = ranges.upper_bound(base);
    const bool found = after != ranges.begin() && std::prev(after)->second >= base + size;
    return found ? std::prev(after) : ranges.end();
  }

  static void subtract(Ranges& ranges, char* base, size_t size) {
    for (char* cut : {base, base + size})
      if (const auto range = containing(ranges, cut, 1);
          range != ranges.end() && range->first < cut)
        ranges[cut] = std::exchange(range->second, cut);
    ranges.erase(ranges.lower_bound(base), ranges.lower_bound(base + size));
  }

  static void add(Ranges& ranges, char* base, size_t size) {
    subtract(ranges, base, size);
    ranges[base] = base + size;
  }

  const Options options_;
  std::mutex mutex_;
  char* next_;
  char* const end_;
  Ranges regions_;
  Ranges dirty_;
};

// A heap with plain lists.
struct TestHeap {
  static constexpr pool::Label kPlainLabel{7, 16};

  explicit TestHeap(const UntouchableProvider::Options& options = {})
      : provider(UntouchableProvider::create(options)),
        heap(*pool::Heap::create(provider)),
        lists(heap.plain_lists(kPlainLabel)) {}

  void* allocate(size_t size, size_t alignment = pool::kMinAlignment, bool zeroed = false) {
    return heap.allocate({size, alignment, zeroed, kPlainLabel, lists}).block;
  }

  std::vector<void*> allocate_many(size_t count, size_t size) {
    std::vector<void*> blocks(count);
    for (void*& block : blocks) block = allocate(size);
    EXPECT_EQ(std::ranges::count(blocks, nullptr), 0);
    return blocks;
  }

  static void free(void* block) {
    if (!pool::free_to_cache(block)) pool::Block::at(block).free();
  }

  static void free_all(const std::vector<void*>& blocks) { std::ranges::for_each(blocks, free); }

  UntouchableProvider& provider;
  pool::Heap& heap;
  pool::CentralLists* lists;
};

}  // namespace ompmem::test
