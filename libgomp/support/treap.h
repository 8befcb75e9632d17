// A search tree threaded through its nodes, balanced by a hash of their addresses. A node has
// `left`, `right`, `precedes(other)` and `refresh()`, which is called when its subtree has changed.
#pragma once

#include "libgomp/support/bits.h"

namespace ompmem::treap {

inline uint64_t priority(const void* node) {
  const uint64_t mixed = address_of(node) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
}

template <class Node>
Node* join(Node* lower, Node* upper) {
  if (!lower || !upper) return lower ? lower : upper;
  Node* top = priority(lower) > priority(upper) ? lower : upper;
  if (top == lower)
    lower->right = join(lower->right, upper);
  else
    upper->left = join(lower, upper->left);
  top->refresh();
  return top;
}

template <class Node>
void split(Node* tree, const Node& at, Node*& lower, Node*& upper) {
  if (!tree) {
    lower = upper = nullptr;
    return;
  }
  if (at.precedes(*tree))
    split((upper = tree)->left, at, lower, tree->left);
  else
    split((lower = tree)->right, at, tree->right, upper);
  tree->refresh();
}

// The node comes after its equals.
template <class Node>
void insert(Node*& tree, Node* node) {
  if (!tree || priority(node) > priority(tree)) {
    split(tree, *node, node->left, node->right);
    tree = node;
  } else {
    insert(node->precedes(*tree) ? tree->left : tree->right, node);
  }
  tree->refresh();
}

template <class Node>
bool erase(Node*& tree, const Node* node) {
  if (tree == node) return tree = join(node->left, node->right), true;
  const bool found = tree && ((!tree->precedes(*node) && erase(tree->left, node)) ||
                              (!node->precedes(*tree) && erase(tree->right, node)));
  if (found) tree->refresh();
  return found;
}

}  // namespace ompmem::treap
