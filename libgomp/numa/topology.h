// The NUMA nodes that this process can place pages on, sorted into memory classes.
#pragma once

#include "libgomp/numa/node_survey.h"
#include "libgomp/numa/placement.h"

namespace ompmem::numa {

class Topology {
 public:
  // Null where there is no choice: one node, or no mbind. The first call may load libraries, so it
  // must hold no lock. The answer holds for the life of the process.
  static const Topology* get();

  // At least one for the default class.
  const NodeSet& nodes(MemoryClass it) const { return classes_[static_cast<int>(it)].nodes; }
  int count(MemoryClass it) const { return classes_[static_cast<int>(it)].count; }

  // Those of them with that home.
  NodeSet nodes_at(MemoryClass memory_class, int home) const;

  int16_t home_of_calling_thread() const;

 private:
  static Topology* discover(bool may_use_hwloc);
  void classify(const NodeSet& allowed);

  NodeSurvey survey_;
  struct {
    NodeSet nodes;
    int count = 0;
  } classes_[static_cast<int>(MemoryClass::kLowLatency) + 1];
};

}  // namespace ompmem::numa
