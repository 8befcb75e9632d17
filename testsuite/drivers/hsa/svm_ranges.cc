#include "testsuite/drivers/hsa/svm_ranges.h"

#include <algorithm>
#include <utility>

namespace sim::hsa {
namespace {

Interval intersection(Interval a, Interval b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

bool is_empty(Interval interval) { return interval.begin >= interval.end; }

void append(std::vector<SvmRange>& ranges, Interval pages, const SvmAttributes& attributes) {
  if (!is_empty(pages)) ranges.push_back({pages, attributes});
}

SvmAttributes changed(SvmAttributes attributes, const SvmAttributes& changes) {
  for (const auto& [attribute, value] : changes.values) attributes.values[attribute] = value;
  for (const auto& [agent, access] : changes.access) attributes.access[agent] = access;
  attributes.by_lock |= changes.by_lock;
  return attributes;
}

}  // namespace

void SvmRanges::drop_unmapped() {
  if (ranges_.empty()) return;
  std::vector<SvmRange> kept;
  for (const Interval marked : marked_intervals())
    for (const SvmRange& range : overlapping(marked))
      append(kept, intersection(range.pages, marked), range.attributes);
  ranges_ = std::move(kept);
}

void SvmRanges::apply(Interval pages, const SvmAttributes& changes) {
  mark(pages);
  std::vector<SvmRange> result;
  uintptr_t covered = pages.begin;  // The result holds all of the pages below this.
  for (const auto& [old, attributes] : ranges_) {
    append(result, {covered, std::min(old.begin, pages.end)}, changes);
    covered = std::max(covered, old.end);

    const Interval common = intersection(old, pages);
    const SvmAttributes updated = changed(attributes, changes);
    if (is_empty(common) || updated == attributes) {
      append(result, old, attributes);
    } else {
      append(result, {old.begin, common.begin}, attributes);
      append(result, common, updated);
      append(result, {common.end, old.end}, attributes);
    }
  }
  append(result, {covered, pages.end}, changes);
  ranges_ = std::move(result);
}

std::vector<SvmRange> SvmRanges::overlapping(Interval interval) const {
  std::vector<SvmRange> found;
  for (const SvmRange& range : ranges_)
    if (!is_empty(intersection(range.pages, interval))) found.push_back(range);
  return found;
}

size_t SvmRanges::bytes_within(Interval interval) const {
  size_t bytes = 0;
  for (const SvmRange& range : ranges_) {
    const Interval common = intersection(range.pages, interval);
    if (!is_empty(common)) bytes += common.end - common.begin;
  }
  return bytes;
}

}  // namespace sim::hsa
