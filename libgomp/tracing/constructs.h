// Which construct libgomp is working for, so that what it does for it has a call site.
#pragma once

#include <utility>

#include "libgomp/tracing/events.h"

namespace ompmem::tracing {

// One execution, for the length of the call of libgomp.
class [[nodiscard]] Construct {
 public:
  Construct(format::Construct type, const void* caller)
      : type_(type), caller_(caller), outer_(std::exchange(innermost_, this)) {}
  Construct(const Construct&) = delete;
  ~Construct() { innermost_ = outer_; }

  // For data that a task will copy later, on any thread. Only the latest few are remembered.
  void defer(const void* address, bool is_to_host) const;

  bool has_launched() const { return has_launched_; }

  // The target region that the calling thread is in, if any.
  static Construct* region() {
    return innermost_ && innermost_->type_ == format::Construct::kTarget ? innermost_ : nullptr;
  }
  void* spare = nullptr;  // The device pool's, which it has borrowed.

  static const void* current_site() { return innermost_ ? innermost_->caller_ : nullptr; }
  static void note_launch() {
    if (innermost_) innermost_->has_launched_ = true;
  }

  // For when is_on(). `flags` has the direction.
  static void note_copy(const Block& host_side, int device, uint8_t flags,
                        format::Obstacle obstacle = {});

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Construct* innermost_ =
      nullptr;

  format::Construct type_;
  bool has_launched_ = false;
  bool has_copied_[2] = {};
  const void* caller_;
  Construct* outer_;
};

}  // namespace ompmem::tracing
