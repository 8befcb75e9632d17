#pragma once

#include <algorithm>

#include "libgomp/support/metadata.h"
#include "libgomp/support/treap.h"

namespace ompmem::providers {

// Hands out pieces of a range of addresses, lowest first, in logarithmic time. Giving one back
// needs no memory. It has no lock.
class FirstFit {
 public:
  FirstFit(char* begin, char* end) : last_{end, static_cast<size_t>(end - begin)} {
    treap::insert(root_, &last_);
  }
  FirstFit(const FirstFit&) = delete;
  ~FirstFit() {
    treap::erase(root_, &last_);
    while (Piece* piece = root_) {
      treap::erase(root_, piece);
      metadata::destroy(piece);
    }
  }

  size_t widest_gap() const { return root_->widest; }

  // `memory` is null if there is no room. False if there is no memory for the record.
  [[nodiscard]] bool take(size_t size, size_t alignment, void*& memory) {
    memory = nullptr;
    // After a few gaps that only the alignment rules out, one that is sure to fit is preferred.
    constexpr size_t kPatience = 16;
    Piece* above = find(size, size, alignment, kPatience);
    if (!above) above = find(size + alignment, size, alignment, SIZE_MAX);
    if (!above) above = find(size, size, alignment, SIZE_MAX);
    if (!above) return true;
    const size_t offset = padding(above->gap_begin(), alignment);
    auto* piece = metadata::create<Piece>(Piece{above->gap_begin() + offset, offset, size});
    if (!piece) return false;
    set_gap(*above, above->gap - offset - size);
    treap::insert(root_, piece);
    memory = piece->begin;
    return true;
  }

  // For what take() gave.
  void give(void* memory) {
    Piece* const piece = first_from(memory);
    treap::erase(root_, piece);
    Piece& above = *first_from(memory);
    set_gap(above, above.gap + piece->gap + piece->size);
    metadata::destroy(piece);
  }

 private:
  struct Piece {
    char* begin;
    size_t gap;  // The free bytes just below it.
    size_t size = 0;
    size_t widest = 0;  // Of the gaps in its subtree.
    Piece* left = nullptr;
    Piece* right = nullptr;

    char* gap_begin() const { return begin - gap; }
    bool precedes(const Piece& other) const { return begin < other.begin; }
    void refresh() { widest = std::max({gap, left ? left->widest : 0, right ? right->widest : 0}); }
  };

  // The first piece whose gap fits, among the first `patience` with a gap of at least `least`.
  Piece* find(size_t least, size_t size, size_t alignment, size_t patience) const {
    const auto search = [&](const auto& self, Piece* tree) -> Piece* {
      for (; tree && tree->widest >= least && patience != 0; tree = tree->right) {
        if (Piece* lower = self(self, tree->left); lower || patience == 0) return lower;
        if (tree->gap < least) continue;
        if (padding(tree->gap_begin(), alignment) + size <= tree->gap) return tree;
        --patience;
      }
      return nullptr;
    };
    return search(search, root_);
  }

  Piece* first_from(const void* address) {
    Piece* found = &last_;
    for (Piece* at = root_; at;) at = at->begin >= address ? (found = at)->left : at->right;
    return found;
  }

  void set_gap(Piece& piece, size_t gap) {
    treap::erase(root_, &piece);
    piece.gap = gap;
    treap::insert(root_, &piece);
  }

  Piece last_;  // Empty, at the range's end, so that every gap has a piece above it.
  Piece* root_ = nullptr;
};

}  // namespace ompmem::providers
