// A pool is a heap, or a user's operations, with the provider of its memory and its deferred frees.
// Every block is some pool's: OpenMP's allocators take theirs from the built-in ones. A record is
// never freed, but serves one pool after another.
#pragma once

#include "libgomp/heaps/custom_pool.h"
#include "libgomp/heaps/deferred_frees.h"
#include "libgomp/providers/limited.h"
#include "libgomp/tracing/events.h"
#include "libgomp/watch/watch.h"

namespace ompmem::heaps {

inline constexpr size_t kDeviceAlignment = 256;  // What drivers give, and vector loads want.

// Checks and traces must see every block, and plain lists lead to the fast paths.
inline bool allows_plain_lists() { return !watch::is_on() && !tracing::is_on(); }

class Pool {
 public:
  // Null for a handle that is none. Only the second sets the thread's error.
  static Pool* known(Handle handle);
  static Pool* find(Handle handle);

  static Pool& of(const pool::Heap& heap) {
    return static_cast<DeferredFrees*>(heap.pending_frees())->pool();
  }

  // The built-in pool of a kind, made at the first call. Null if there is no memory.
  static Pool* shared(const MemoryKind& kind);

  // The same with its handle, or one that has the driver's fence. Null sets the thread's error.
  static Pool* builtin(const MemoryKind& kind, bool fenced = false);

  // A lasting pool of the runtime's own, which fences for every request that this could meet. It
  // takes over the provider's reference. Null if there is no memory.
  static Pool* make_private(providers::Provider& provider, const Fence& fence);

  // The built-in pools of that space and pinning, on every device and node, keep only a reserve.
  static void trim_like(const MemoryKind& kind);

  // `ops` is null for a pool on a heap.
  static ompmem_status create(providers::Provider& provider, ompmem_pool_config config,
                              const ompmem_pool_ops* ops, void* state, Handle& handle);
  ompmem_status destroy();

  // A built-in pool gets its handle at the first call. 0 if that fails.
  Handle handle();

  providers::Provider& provider() const { return *provider_; }
  const MemoryKind& kind() const { return provider_->kind(); }
  size_t alignment() const { return config_.alignment; }
  pool::Heap* heap() const { return is_custom_ ? nullptr : heap_; }
  CustomPool* custom() { return is_custom_ ? &custom_ : nullptr; }
  DeferredFrees& deferred() { return deferred_; }
  bool is_fenced() const { return config_.fenced != 0; }
  bool is_builtin() const { return is_builtin_; }
  bool is_private() const { return is_private_; }
  bool is_watched() const { return is_watched_; }

  // Whether its own blocks come from plain lists. Threads have bins for only so many, so a pool
  // gets them, and its fast path, at the first question.
  bool is_cached() {
    if (caching_ == Caching::kUndecided) [[unlikely]]
      decide_caching();
    return caching_ == Caching::kOn;
  }

  // For the trace: whether its blocks lie in others, which are counted already. The first decides.
  bool is_nested() const { return nesting_ == Nesting::kNested; }
  void decide_nesting(const void* block) {
    if (Nesting unknown = Nesting::kUnknown; nesting_ == unknown)
      nesting_.compare_exchange_strong(
          unknown, lies_in_other_pool(block, *this) ? Nesting::kNested : Nesting::kNotNested);
  }

  // Refuses what no attempt could meet.
  ompmem_status admit(size_t size, size_t alignment) const {
    const bool is_usual = std::max(size, alignment) <= pool::kLargestRequest &&
                          (config_.limit == 0 || size <= config_.limit) &&
                          (kind().is_host_accessible() || !provider_->is_finalised());
    return is_usual ? OMPMEM_SUCCESS : refuse(size, alignment);
  }

  ompmem_status reserve(size_t size, bool survives_trim = false);
  ompmem_status trim();
  ompmem_status get_stats(ompmem_pool_stats& stats);

  static void on_fork(ForkPhase phase);

  Pool() : deferred_(*this), custom_(*this) {}
  std::atomic<Pool*> next_in_list{nullptr};  // Of the built-in pools.
  Links<Pool> links;                         // Of the others, until they are destroyed.

 private:
  enum class Nesting : uint8_t { kUnknown, kNested, kNotNested };
  enum class Caching : uint8_t { kOff, kUndecided, kOn };

  static Pool* find_or_make(const MemoryKind& kind, providers::Provider* provider,
                            const Fence* fence);
  static Pool* make_lasting(providers::Provider& provider, const Fence* fence, bool is_private);
  static void close_finalised();
  void open(providers::Provider& provider, const ompmem_pool_config& config, const Fence& fence);
  template <class Slot>
  void publish(Slot& slot);
  bool claim_bins();
  void decide_caching();
  ompmem_status refuse(size_t size, size_t alignment) const;
  ompmem_status close();

  providers::Provider* provider_ = nullptr;
  pool::Heap* heap_ = nullptr;
  bool is_builtin_ = false;
  bool is_private_ = false;
  bool is_custom_ = false;
  bool is_watched_ = false;
  bool has_bins_ = false;  // They stay with the record.
  std::atomic<Caching> caching_{Caching::kOff};
  std::atomic<Nesting> nesting_{Nesting::kUnknown};
  std::atomic<Handle> handle_{0};
  ompmem_pool_config config_{};
  DeferredFrees deferred_;
  providers::LimitedProvider limited_;  // A created pool's heap has it for life.
  CustomPool custom_;
};

}  // namespace ompmem::heaps
