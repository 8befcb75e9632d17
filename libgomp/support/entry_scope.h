// What every call from the program needs once it has left its fast path.
//  - errno is the same afterwards.
//  - Between ompmem's fork handlers the forking thread holds every lock. Other libraries' handlers
//    run in that window if they were registered first, and may allocate or free. The call leaves
//    the window for its length; in the child, for good.
//  - A signal handler may fork in the middle of a call. The child's repair then waits until that
//    call ends or another begins.
#pragma once

#include <utility>

#include "libgomp/support/hold.h"
#include "libgomp/support/process.h"

namespace ompmem {

// Has `handler` called at each phase of every fork. A fast path holds no lock, but others may be
// waiting under one for it to end.
void handle_forks(void (*handler)(ForkPhase), bool (*is_in_fast_path)());

class [[nodiscard]] EntryScope {
 public:
  EntryScope()
      : was_in_call_(std::exchange(in_call_, true)),
        must_return_(fork_.is_unsettled() && settle_fork()) {}
  EntryScope(const EntryScope&) = delete;
  ~EntryScope() {
    in_call_ = was_in_call_;
    if (must_return_) [[unlikely]]
      enter_window();
    else if (fork_.needs_repair && !was_in_call_) [[unlikely]]
      repair();
  }

  // Whether a signal handler has led here from the middle of another call, as by way of exit. This
  // call must then take no lock and call no driver.
  bool interrupts() const { return is_locked_out(); }

  // For foreign code within a call: a fork that it makes interrupts nothing.
  class [[nodiscard]] Pause {
   public:
    Pause() = default;
    Pause(const Pause&) = delete;
    ~Pause() { in_call_ = was_in_call_; }

   private:
    bool was_in_call_ = std::exchange(in_call_, false);
  };

 private:
  struct Fork {
    int window_pid;     // The forking process, while the thread is in the window; else 0.
    unsigned unlocked;  // Forks under way that took no locks, since the thread had one.
    bool needs_repair;
    bool is_unsettled() const { return window_pid != 0 || needs_repair; }
  };

  friend void handle_forks(void (*handler)(ForkPhase), bool (*is_in_fast_path)());
  static bool is_locked_out() { return Hold::any(Hold::kRecords) || Hold::any(Hold::kDriver); }
  static void before_fork();
  static void after_fork(bool is_child);
  static void enter_window();
  static bool settle_fork();  // True if the thread has left the parent's window.
  static void repair();

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Fork fork_{};
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool in_call_ = false;
  KeepErrno keep_;
  bool was_in_call_;
  bool must_return_;
};

}  // namespace ompmem
