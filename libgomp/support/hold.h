// What the calling thread has that it would wait for if it asked again. A signal handler may call
// exit or fork at any instruction, and the code that runs then asks here first.
#pragma once

#include <atomic>

namespace ompmem {

class [[nodiscard]] Hold {
 public:
  enum Kind {
    kRecords,  // A lock under which no foreign code runs, so only a signal leads back to ompmem.
    kDriver,   // A plugin's hook, and so perhaps its driver's locks.
    kTurn,     // A lock that is held over calls of a provider, a driver or libgomp.
  };

  explicit Hold(Kind kind) : kind_(kind) { begin(kind); }
  Hold(const Hold&) = delete;
  ~Hold() { end(kind_); }

  // Before the thing is taken, and after it has been given up.
  static void begin(Kind kind) { change(kind, 1); }
  static void end(Kind kind) { change(kind, -1); }

  static bool any(Kind kind) { return counts_[kind] != 0; }
  static bool any() { return any(kRecords) || any(kDriver) || any(kTurn); }

 private:
  static void change(Kind kind, int by) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    counts_[kind] += by;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local int counts_[3] = {};
  Kind kind_;
};

}  // namespace ompmem
