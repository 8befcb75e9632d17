// The structures that keep an operation's cost from growing, against models that look at
// everything.
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>
#include <set>

#include "libgomp/pins/table.h"
#include "libgomp/providers/first_fit.h"
#include "libgomp/support/handle_table.h"
#include "libgomp/support/ordered_set.h"

namespace ompmem::test {
namespace {

using pins::Interval;

template <class Container>
auto any_of(Container& container, std::mt19937& random) {
  return std::next(container.begin(), static_cast<ptrdiff_t>(random() % container.size()));
}

TEST(OrderedSet, AgreesWithASet) {
  std::mt19937 random(1);
  OrderedSet<Interval, &Interval::end> set;
  std::set<uintptr_t> model;
  for (int step = 0; step < 20'000; ++step) {
    const uintptr_t key = random() % 500;
    Interval* found = set.first_where([=](Interval it) { return it.end >= key; });
    const auto expected = model.lower_bound(key);
    ASSERT_EQ(found ? found->end : SIZE_MAX, expected != model.end() ? *expected : SIZE_MAX);
    if (model.insert(key).second) {
      ASSERT_TRUE(set.insert({0, key}));
    } else {
      set.erase(found);
      model.erase(key);
    }
  }
}

TEST(HandleTable, GivesTheLowestVacantSlot) {
  static HandleTable<int, 1> table;
  std::mt19937 random(1);
  std::vector<bool> taken(5000);
  for (int step = 0; step < 5000; ++step) {
    if (const size_t index = random() % 1000; step > 1000 && step % 8 < 4 && taken[index]) {
      table.vacate(index);
      taken[index] = false;
      continue;
    }
    const auto lowest = std::find(taken.begin(), taken.end(), false);
    ASSERT_EQ(table.take()->index, lowest - taken.begin());
    *lowest = true;
  }
}

// Past many gaps that the alignment rules out, any place will do; but room is never refused.
TEST(FirstFit, AgreesWithAScanOfTheGaps) {
  constexpr uintptr_t kBegin = 1001, kEnd = 3000;
  std::mt19937 random(1);
  providers::FirstFit room(Interval{kBegin}.base(), Interval{kEnd}.base());
  std::map<uintptr_t, uintptr_t> taken;
  for (int step = 0; step < 10'000; ++step) {
    const size_t size = 1 + random() % (2 << random() % 5), alignment = 1 << random() % 8;
    std::vector<uintptr_t> places;
    size_t widest = 0, misfits = 0;
    uintptr_t from = kBegin;
    const auto look_below = [&](uintptr_t begin, uintptr_t end) {
      widest = std::max(widest, begin - from);
      if (align_up(from, alignment) + size <= begin) places.push_back(align_up(from, alignment));
      misfits += places.empty() && from + size <= begin;
      from = end;
    };
    for (const auto& [begin, end] : taken) look_below(begin, end);
    look_below(kEnd, kEnd);
    ASSERT_EQ(room.widest_gap(), widest) << "step " << step;
    void* memory = nullptr;
    ASSERT_TRUE(room.take(size, alignment, memory));
    ASSERT_EQ(memory == nullptr, places.empty()) << "step " << step;
    if (memory) {
      if (misfits < 16) places.resize(1);
      ASSERT_EQ(std::ranges::count(places, address_of(memory)), 1) << "step " << step;
      taken[address_of(memory)] = address_of(memory) + size;
    }
    if (random() % 400 >= taken.size()) continue;
    room.give(Interval{taken.extract(any_of(taken, random)).key()}.base());
  }
}

TEST(PinTable, AnswersAsAListWould) {
  namespace table = pins::table;
  const size_t page = system_page_size();
  std::mt19937 random(1);
  const auto any_range = [&] {
    const uintptr_t begin = page + random() % 160 * page / 4;
    return Interval{begin, begin + (1 + random() % (1 << random() % 6)) * page / 4};
  };
  std::deque<table::Pin> storage;
  std::map<std::pair<uintptr_t, uintptr_t>, table::Pin*> model;
  for (int step = 0; step < 5000; ++step) {
    const Interval asked = any_range();
    Interval furthest, untouched;
    bool is_needed = false;
    std::set<uintptr_t> touched;
    for (const auto& [key, pin] : model) {
      const Interval range{key.first, key.second};
      if (range.holds(asked.begin) && range.end > furthest.end) furthest = range;
      is_needed |= asked.overlaps(pin->leans_on_neighbours ? range.pages() : range);
      for (uintptr_t at = range.pages().begin; at < range.end; at += page) touched.insert(at);
    }
    for (uintptr_t at = asked.pages().begin; at < asked.end; at += page) {
      if (touched.contains(at)) continue;
      if (untouched.empty()) untouched = {at, at};
      if (untouched.end == at) untouched.end += page;
    }
    const ompmem_range found = table::find(asked.base()).value_or(ompmem_range{});
    ASSERT_EQ(address_of(found.address), furthest.begin) << "step " << step;
    ASSERT_EQ(found.size, furthest.size()) << "step " << step;
    ASSERT_EQ(table::needs(asked), is_needed) << "step " << step;
    ASSERT_EQ(table::first_untouched(asked.pages()), untouched) << "step " << step;

    table::Pin*& pin = model[{asked.begin, asked.end}];
    ASSERT_EQ(table::entry(asked), pin) << "step " << step;
    if (!pin) {
      pin = &storage.emplace_back();
      pin->end = (pin->begin = asked.base()) + asked.size();
      pin->leans_on_neighbours = random() % 3 == 0;
      table::add(*pin);
    }
    if (random() % 40 < model.size()) table::remove(*model.extract(any_of(model, random)).mapped());
  }
  for (const auto& [key, pin] : model) table::remove(*pin);
}

}  // namespace
}  // namespace ompmem::test
