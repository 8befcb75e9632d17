#pragma once

#include <atomic>

#include "libgomp/support/mutex.h"
#include "libgomp/support/process.h"

namespace ompmem::pool {

// Keeps order in a heap whose provider has run out.
//  - One thread at a time gives back what is free and tries again. Meanwhile no other may fetch a
//    chunk, or it could take the room just made, and a request would fail with memory to spare.
//  - If that did not help, it is not repeated until some block has moved.
//  - In a storm of refusals, requests that have a fallback get that effort only now and then.
class Shortage {
 public:
  class [[nodiscard]] Turn {
   public:
    explicit Turn(Shortage& shortage) : shortage_(shortage), lock_(shortage.mutex_) {
      shortage_.taken_ = true;
      shortage_.await_calls();
    }
    ~Turn() { shortage_.taken_ = false; }

   private:
    Shortage& shortage_;
    Lock lock_;
  };

  // Brackets each use of the provider, from before the heap's books show it until they agree.
  class [[nodiscard]] Call {
   public:
    explicit Call(Shortage& shortage) : shortage_(shortage) { ++shortage_.calls_; }
    Call(const Call&) = delete;
    ~Call() { --shortage_.calls_; }
    bool must_wait_for_turn() const { return shortage_.taken_; }

   private:
    Shortage& shortage_;
  };

  bool has_calls() const { return calls_ != 0; }
  void await_calls() const {
    while (has_calls()) nap();
  }

  // Runs `trim`, unless no block has moved since it last ran.
  template <class Trim>
  bool trim_if_stale(Trim trim) {
    if (state_ == State::kTrimmed || state_ == State::kExhausted) return false;
    state_ = State::kTrimming;
    trim();
    await_calls();
    advance(State::kTrimming, State::kTrimmed);
    return true;
  }
  void note_retry_failed() { advance(State::kTrimmed, State::kExhausted); }
  bool is_over() const { return state_.load(std::memory_order_relaxed) == State::kNormal; }
  bool is_exhausted() const { return state_.load(std::memory_order_relaxed) == State::kExhausted; }

  // After blocks were freed or cached.
  void note_movement() {
    if (!is_over()) [[unlikely]]
      state_ = State::kNormal;
  }

  bool has_turn() const { return taken_; }

  void note_refusal() {
    const Milliseconds now = coarse_now();
    if (now - last_refusal_.exchange(now) > 10 * kRespite) refusals_ = 0;
    for (std::atomic<uint64_t>& word : lacking_) word = 0;
    if (++refusals_ >= kStorm) storm_ends_ = now + kRespite;
  }
  bool is_storm() const {
    const Milliseconds end = storm_ends_.load(std::memory_order_relaxed);
    return end != 0 && coarse_now() < end;
  }
  void end_storm() { refusals_ = storm_ends_ = 0; }

  // The size classes that have had no room since their last free, and the last full effort.
  bool lacks(unsigned kind) const {
    return lacking_[kind / 64].load(std::memory_order_relaxed) >> kind % 64 & 1;
  }
  void note_free(unsigned kind) {
    if (lacks(kind)) [[unlikely]]
      lacking_[kind / 64] &= ~(uint64_t{1} << kind % 64);
  }
  void note_lack(unsigned kind) {
    if (!lacks(kind)) lacking_[kind / 64] |= uint64_t{1} << kind % 64;
  }

 private:
  enum class State : uint8_t { kNormal, kTrimming, kTrimmed, kExhausted };

  void advance(State from, State to) { state_.compare_exchange_strong(from, to); }

  static constexpr unsigned kStorm = 256;
  static constexpr Milliseconds kRespite = 10;

  std::atomic<uint64_t> lacking_[2] = {};
  std::atomic<unsigned> refusals_{0};
  std::atomic<Milliseconds> last_refusal_{0}, storm_ends_{0};
  std::atomic<State> state_{State::kNormal};
  std::atomic<bool> taken_{false};
  std::atomic<unsigned> calls_{0};
  Mutex mutex_{LockRank::kShortage};
};

}  // namespace ompmem::pool
