// The kernel's NUMA policies, by system call: their wrappers are in libnuma, not in libc.
#pragma once

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <climits>
#include <optional>

namespace ompmem::numa {

inline constexpr int kMostNodes = 1024;  // As in the kernel.

class NodeSet {
 public:
  NodeSet() = default;
  explicit NodeSet(int node) { add(node); }

  void add(int node) {
    if (node >= 0 && node < kMostNodes) words_[node / kWordBits] |= 1UL << node % kWordBits;
  }

  bool has(int node) const {
    return node >= 0 && node < kMostNodes && (words_[node / kWordBits] >> node % kWordBits & 1);
  }

  int count() const {
    int total = 0;
    for (const unsigned long word : words_) total += word != 0 ? std::popcount(word) : 0;
    return total;
  }

  // The next member, going round. The set is not empty.
  int after(int node) const {
    do node = (node + 1) % kMostNodes;
    while (!has(node));
    return node;
  }
  int first() const { return after(-1); }

 private:
  static constexpr int kWordBits = sizeof(long) * CHAR_BIT;
  unsigned long words_[kMostNodes / kWordBits] = {};
};

// The kernel reads one bit fewer than it is told.
inline constexpr unsigned long kNodeMaskBits = kMostNodes + 1;

// The nodes with memory that the cpuset allows. Empty where the kernel does not tell.
inline NodeSet allowed_nodes() {
  NodeSet nodes;
  syscall(SYS_get_mempolicy, nullptr, &nodes, kNodeMaskBits, nullptr, long{MPOL_F_MEMS_ALLOWED});
  return nodes;
}

struct NodePolicy {
  static constexpr int kPreferredMany = 5;       // Linux 5.15.
  static constexpr int kWeightedInterleave = 6;  // Linux 6.9.

  int mode = MPOL_DEFAULT;
  NodeSet nodes{};

  static std::optional<NodePolicy> of_thread() {
    NodePolicy policy;
    if (syscall(SYS_get_mempolicy, &policy.mode, &policy.nodes, kNodeMaskBits, nullptr, 0L) != 0)
      return std::nullopt;
    return policy;
  }

  bool interleaves() const {
    const int plain = mode & ~MPOL_MODE_FLAGS;
    return plain == MPOL_INTERLEAVE || plain == kWeightedInterleave;
  }

  bool apply_to_thread() const {
    return syscall(SYS_set_mempolicy, long{mode}, &nodes, kNodeMaskBits) == 0;
  }

  // For pages that have not been touched.
  bool apply_to(char* base, size_t size) const {
    return syscall(SYS_mbind, base, size, long{mode}, &nodes, kNodeMaskBits, 0L) == 0;
  }
};

}  // namespace ompmem::numa
