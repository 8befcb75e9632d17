// The queues of <ompmem/reduction.h>: a plugin's queue, its buffers, and the free lists.
#pragma once

#include <ompmem/reduction.h>

#include <span>

#include "libgomp/plugins/plugins.h"
#include "libgomp/support/handle_table.h"
#include "libgomp/support/list.h"

namespace ompmem::reduction {

// Each function sets the thread's error when it fails.
class Queue {
 public:
  static ompmem_status begin(std::span<const ompmem_range> buffers, Handle& handle);
  static Queue* find(Handle handle);
  static void release_idle();

  Queue(int device, const Plugin& plugin, int ordinal, void* theirs)
      : device_(device), plugin_(plugin), ordinal_(ordinal), theirs_(theirs) {}

  ompmem_status post(const ompmem_reduction_step& step);
  ompmem_status wait();
  ompmem_status end();

  Links<Queue> links;

 private:
  static ompmem_status obtain(int device, ompmem_range memory, Queue*& queue);
  ompmem_status start(std::span<const ompmem_range> buffers);
  bool publish();
  bool reaches(ompmem_range buffer) const;
  ompmem_status check(const ompmem_reduction_step& step) const;
  ompmem_status break_down(const char* action);
  void retire();
  void destroy();

  int device_;
  const Plugin& plugin_;
  int ordinal_;
  void* theirs_;
  Handle handle_ = 0;
  bool is_broken_ = false;
  ompmem_range buffers_[OMPMEM_REDUCTION_MOST_BUFFERS] = {};
};

}  // namespace ompmem::reduction
