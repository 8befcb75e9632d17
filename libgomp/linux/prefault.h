// Most of the time to pin fresh memory goes into clearing its pages, which processors can share.
#pragma once

#include <sched.h>

#include <cstddef>

namespace ompmem::linux {

// False unless helpers are safe and worth having for so many bytes. One thread of a process has
// them at a time. They run on the caller's NUMA node, with its memory policy, so each page lies
// where the caller would have put it.
class [[nodiscard]] Prefault {
 public:
  explicit Prefault(size_t size);
  Prefault(const Prefault&) = delete;
  ~Prefault();

  explicit operator bool() const { return helpers_ != 0; }
  void run(char* base, size_t size) const;

 private:
  cpu_set_t processors_;
  unsigned helpers_ = 0;
};

}  // namespace ompmem::linux
