// Ranges of addresses, which may nest or overlap. Each operation takes logarithmic time.
//
// A search writes nothing and takes no lock: it is repeated if the index changed meanwhile. It may
// therefore read an entry that has just left, so entries must be small records of the metadata
// arena. Only a search that keeps being disturbed, or finds a writer descheduled, waits for the
// lock.
#pragma once

#include <algorithm>

#include "libgomp/support/mutex.h"
#include "libgomp/support/treap.h"

namespace ompmem {

class AddressIndex {
 public:
  struct Entry {
    char* begin;
    char* end;
    void* owner;
    Entry* left = nullptr;
    Entry* right = nullptr;
    char* reach = nullptr;  // The highest end in the subtree.

    size_t size() const { return end - begin; }
    bool precedes(const Entry& other) const {
      return begin != other.begin ? begin < other.begin : end > other.end;
    }
    void refresh() {
      reach = std::max({end, left ? left->reach : end, right ? right->reach : end});
    }
  };

  // A copy of an entry. The original is of use only while it is not erased.
  struct Found : Entry {
    Entry* original;
    explicit operator bool() const { return original != nullptr; }
  };

  void insert(Entry& entry) {
    change([&](Entry*& root) { treap::insert(root, &entry); });
  }
  void erase(const Entry& entry) {
    change([&](Entry*& root) { treap::erase(root, &entry); });
  }
  void shorten(Entry& entry, char* end) {
    change([&](Entry*& root) {
      treap::erase(root, &entry);
      entry.end = end;
      treap::insert(root, &entry);
    });
  }
  void clear() { root_ = nullptr; }
  bool is_changing() const { return version_ % 2 != 0; }
  bool empty() const { return !root_.load(std::memory_order_relaxed); }

  // The innermost range around the address that `accept` takes; of equal ones, the latest.
  template <class Accept>
  Found find(const void* address, Accept accept) const {
    return find_overlap(address, address, accept);
  }

  // The same among the ranges that hold any address from `first` to `last`.
  template <class Accept>
  Found find_overlap(const void* first, const void* last, Accept accept) const {
    return undisturbed([&](uint64_t version) {
      Found found{};
      search(root_, first, last, version, accept, found);
      return found;
    });
  }
  Found find(const void* address) const {
    return find(address, [](const Entry&) { return true; });
  }

  // The first range in the order of Entry::precedes that is not before this one.
  Found first_from(char* begin, char* end) const {
    return undisturbed([&](uint64_t version) {
      Found found{};
      descend(version, [&](const Found& it) {
        return it.precedes({begin, end, nullptr}) ? it.right : (found = it).left;
      });
      return found;
    });
  }

  // Of the ranges that begin at or below the address, the first of those that end highest.
  Found furthest_from(const void* address) const {
    return undisturbed([&](uint64_t version) {
      const auto reach_of = [](const Entry* tree) { return tree ? read(*tree).reach : nullptr; };
      char* reach = nullptr;
      descend(version, [&](const Found& it) {
        if (address < it.begin) return it.left;
        reach = std::max({reach, it.end, reach_of(it.left)});
        return it.right;
      });
      Found found{};
      if (!reach) return found;
      descend(version, [&](const Found& it) -> Entry* {
        if (reach_of(it.left) >= reach) return it.left;
        if (it.end < reach) return it.right;
        found = it;
        return nullptr;
      });
      return found;
    });
  }

  static void on_fork(ForkPhase phase) { mutex_.hold_across_fork(phase); }

 private:
  template <class Change>
  void change(Change apply) {
    const Lock lock(mutex_);
    ++version_;
    std::atomic_thread_fence(std::memory_order_release);
    Entry* root = root_;
    apply(root);
    root_ = root;
    ++version_;
  }

  bool is_at(uint64_t version) const {
    std::atomic_thread_fence(std::memory_order_acquire);
    return version_.load(std::memory_order_relaxed) == version;
  }

  // It races with the writers, and counts only if the version has stayed.
  __attribute__((no_sanitize("thread"))) static Entry read(const volatile Entry& entry) {
    return {entry.begin, entry.end, entry.owner, entry.left, entry.right, entry.reach};
  }

  template <class Search>
  Found undisturbed(Search look) const {
    constexpr int kPatience = 1000;  // Enough to outlast a change.
    for (int tries = 0; tries < kPatience; ++tries) {
      const uint64_t version = version_.load(std::memory_order_acquire);
      if (version % 2 != 0) continue;
      if (const Found found = look(version); is_at(version)) return found;
    }
    const Lock lock(mutex_);
    return look(version_.load(std::memory_order_relaxed));
  }

  // `step` returns the child to go on with.
  template <class Step>
  void descend(uint64_t version, Step step) const {
    for (Entry* tree = root_; tree;) {
      const Found seen{read(*tree), tree};
      tree = is_at(version) ? step(seen) : nullptr;
    }
  }

  // True ends the search.
  template <class Accept>
  bool search(Entry* tree, const void* first, const void* last, uint64_t version, Accept accept,
              Found& found) const {
    for (Entry seen; tree; tree = seen.left) {
      seen = read(*tree);
      if (!is_at(version)) return true;
      if (first >= seen.reach) break;
      if (last < seen.begin) continue;
      if (search(seen.right, first, last, version, accept, found)) return true;
      if (first < seen.end && accept(seen)) return found = {seen, tree}, true;
    }
    return false;
  }

  static inline constinit Mutex mutex_{LockRank::kAddressIndexes};
  std::atomic<uint64_t> version_{0};  // Odd during a change.
  std::atomic<Entry*> root_{nullptr};
};

}  // namespace ompmem
