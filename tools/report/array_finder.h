// What a pageable copy is of: an array that a kArray has announced, or one of ompmem's blocks.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>

#include "libgomp/tracing/advice.h"

namespace ompmem::tools {

class ArrayFinder {
 public:
  using Record = tracing::format::Record;

  void announce(const Record& array) {
    if (announced_.size() == kMostAnnounced) announced_.pop_back();
    announced_.push_front(array);
  }

  // Other threads' records may lie between an announcement and its copy. It serves only once,
  // because the address may be reused.
  std::optional<Record> take_announcement(const Record& copy) {
    const auto found = std::find_if(announced_.begin(), announced_.end(), [&](const Record& array) {
      return tracing::advice::announces(array, copy);
    });
    if (found == announced_.end()) return std::nullopt;
    const Record array = *found;
    announced_.erase(found);
    return array;
  }

  // Only the blocks that can hold a copy that would gain are kept.
  void add_block(uint64_t address, uint64_t size, size_t site) {
    if (size >= tracing::advice::kLeastCopy) blocks_[address] = {size, site};
  }
  void remove_block(uint64_t address, uint64_t size) {
    if (size >= tracing::advice::kLeastCopy) blocks_.erase(address);
  }

  std::optional<size_t> site_of_block(uint64_t address) const {
    const auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin()) return std::nullopt;
    const auto& [start, block] = *std::prev(after);
    return address - start < block.size ? std::optional(block.site) : std::nullopt;
  }

 private:
  // More than the threads that copy at one time.
  static constexpr size_t kMostAnnounced = 1024;

  struct Block {
    uint64_t size;
    size_t site;
  };

  std::deque<Record> announced_;  // The latest first.
  std::map<uint64_t, Block> blocks_;
};

}  // namespace ompmem::tools
