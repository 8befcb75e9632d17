#pragma once

#include "libgomp/support/sanitizers.h"

namespace ompmem {

// Marks the calling thread as inside a driver. A driver may call the program's own operator new,
// and that may call a redirected malloc, which must not come back to the driver.
class [[nodiscard]] DriverScope {
 public:
  explicit DriverScope(bool entered = true) : was_inside_(inside_) {
    inside_ = inside_ || entered;
    if (inside_ != was_inside_) sanitizers::ignore_races(true);
  }
  DriverScope(const DriverScope&) = delete;
  ~DriverScope() {
    if (inside_ != was_inside_) sanitizers::ignore_races(false);
    inside_ = was_inside_;
  }

  static bool is_inside() { return inside_; }

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool inside_ = false;
  bool was_inside_;
};

}  // namespace ompmem
