// Between ompmem's own fork handlers the forking thread holds every lock. Other libraries' handlers
// run in that window if they were registered first, and may allocate or free.
#pragma once

#include "libgomp/support/process.h"

namespace ompmem {

// Has `handler` called at each phase of every fork.
void handle_forks(void (*handler)(ForkPhase));

// Opens every entry point that takes a lock. Inside the window it leaves the window for the length
// of the call; in the child, for good.
class [[nodiscard]] OutsideForkWindow {
 public:
  OutsideForkWindow() : must_return_(forking_process != 0 && leave()) {}
  OutsideForkWindow(const OutsideForkWindow&) = delete;
  ~OutsideForkWindow() {
    if (must_return_) [[unlikely]]
      enter();
  }

 private:
  friend void handle_forks(void (*handler)(ForkPhase));
  static void enter();
  static bool leave(bool is_child = false);  // True if this is still the parent.

  // Its pid while the thread is in the window, else 0.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local int forking_process;
  bool must_return_;
};

}  // namespace ompmem
