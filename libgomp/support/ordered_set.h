#pragma once

#include "libgomp/support/metadata.h"
#include "libgomp/support/treap.h"

namespace ompmem {

// Values in the metadata arena, in the order of one member. They never move, and each operation
// takes logarithmic time. It has no lock, and like Buffer no destructor.
template <class T, auto kKey>
class OrderedSet {
 public:
  // `test` must hold for every value after one that it holds for. Null if it holds for none.
  template <class Test>
  T* first_where(Test test) const {
    T* found = nullptr;
    for (Node* at = root_; at;) at = test(*at) ? (found = at, at->left) : at->right;
    return found;
  }

  // Null if there is no memory.
  [[nodiscard]] T* insert(const T& value) {
    Node* node = metadata::create<Node>(Node{value});
    if (node) treap::insert(root_, node);
    return node;
  }

  void erase(T* value) {
    Node* node = static_cast<Node*>(value);
    treap::erase(root_, node);
    metadata::destroy(node);
  }

 private:
  struct Node : T {
    Node* left = nullptr;
    Node* right = nullptr;

    bool precedes(const Node& other) const { return this->*kKey < other.*kKey; }
    void refresh() {}
  };

  Node* root_ = nullptr;
};

}  // namespace ompmem
