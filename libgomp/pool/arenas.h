// Threads that keep meeting at the lock of a heap's extents take their large blocks from arenas
// instead. An arena is extents of its own, whose chunks are spans in use of the heap's. So limits,
// reserves and drivers see one heap, and a trim of the arenas returns all their free pages to it.
#pragma once

#include "libgomp/pool/extents.h"

namespace ompmem::pool {

class Arenas {
 public:
  explicit Arenas(Extents& extents) : extents_(extents) {}

  // For a large block, from the calling thread's arena or from the heap's extents.
  TakenSpan take(const SpanRequest& request);

  Extents& of(const Span& span) const {
    return arenas_[span.arena - 1].load(std::memory_order_acquire)->extents;
  }

  // What an arena releases is left as excess in the heap's extents.
  template <class Action>
  void for_each(Action action) const {
    for (const std::atomic<Arena*>& slot : arenas_)
      if (Arena* arena = slot.load(std::memory_order_acquire)) action(arena->extents);
  }

  template <class Look>
  bool look_around(const void* address, Look look) const {
    if (!has_any_.load(std::memory_order_acquire)) return false;
    for (const std::atomic<Arena*>& slot : arenas_)
      if (Arena* arena = slot.load(std::memory_order_acquire); arena && arena->index.find(address))
        if (arena->extents.look_around(address, look)) return true;
    return false;
  }

  void forget_crowding() { crowding_ = 0; }
  void release_all();
  void count(Statistics& statistics) const;
  void on_fork(ForkPhase phase);

 private:
  struct Arena final : Provider {
    explicit Arena(Extents& lender) : lender(lender), extents(*this, nullptr, index) {}

    Policy policy() override;
    Failure acquire(Region& region, size_t size, size_t alignment, bool zeroed) override;
    Failure release(const Region& region) override;
    Failure zero(void* memory, size_t size) override;
    Failure copy(void* to, const void* from, size_t size) override;
    bool survives_fork() const override;

    Extents& lender;
    AddressIndex index;
    Extents extents;
  };

  static constexpr unsigned kMost = 32;

  bool is_crowded();
  Arena* find_or_make(unsigned index);

  Extents& extents_;
  std::atomic<unsigned> crowding_{0};
  std::atomic<bool> has_any_{false};
  Mutex mutex_{LockRank::kExtents};  // Held to add an arena.
  std::atomic<Arena*> arenas_[kMost] = {};
};

}  // namespace ompmem::pool
