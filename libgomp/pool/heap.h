// The pool's front door. A heap divides one provider's memory into blocks, and never reads or
// writes a block itself.
//
// Locks, outermost first: the list of heaps, the cache registry, a lane's class, a heap's
// extents, the metadata arena.
#pragma once

#include "libgomp/pool/central_lists.h"
#include "libgomp/pool/pending_frees.h"
#include "libgomp/pool/thread_cache.h"

namespace ompmem::pool {

// A live block.
class Block {
 public:
  // False if the address is in no heap. An address inside one that starts no live block stops
  // the program, as far as that can be seen.
  static Block at(void* address);

  // The same, but false for any address that is seen to start no live block.
  static Block find(void* address);

  explicit operator bool() const { return span_ != nullptr; }
  void* address() const { return address_; }
  Heap& heap() const { return *span_->heap; }
  size_t size() const { return span_->lists ? span_->block_size : span_->size; }
  Label label() const { return label_ ? *label_ : span_->label; }

  bool is_plain() const { return !label_; }

  // Fails on a block from a plain lane, unless the label stays the same.
  bool accepts_label(Label label) const { return label_ || label == span_->label; }
  void set_label(Label label) {
    if (label_) *label_ = label;
  }

  // Whether so small a request would rather have a block of its own size.
  bool would_waste_on(size_t size, size_t alignment) const {
    return is_small(size, alignment) && block_size(size, alignment) <= this->size() / 2;
  }

  // Makes room for `size` bytes without a copy. The address may change, and is then aligned.
  bool resize(size_t size, size_t alignment);

  void free() const;

 private:
  friend class Heap;
  Block() = default;
  Block(void* address, Span* span);

  void* address_ = nullptr;
  Span* span_ = nullptr;
  Label* label_ = nullptr;
};

class Heap {
 public:
  // Heaps and lanes last as long as the process. Both are null if there is no memory. Threads have
  // bins for only so many lanes, so a heap may do without them for its labelled one.
  static Heap* create(Provider& provider, bool caches_labelled = true);
  CentralLists* add_plain_lists(Label label);

  // Gives back every chunk, with the blocks in it, and leaves the provider alone until the heap is
  // reopened. No thread may be using the heap. False if the provider refused a chunk.
  bool close();
  void begin_close();  // Only keeps other heaps' shortages and trims out, until then.
  void reopen() { closed_ = false; }

  // Counts a request that its user met with a block that the heap had given before.
  void note_reuse() { reuses_.fetch_add(1, std::memory_order_relaxed); }

  struct Request {
    size_t size;  // From 1 to kLargestRequest.
    size_t alignment = kMinAlignment;
    bool zeroed = false;
    Label label{};
    CentralLists* plain_lists = nullptr;  // If there is one for that label.
  };
  // A block of block_size(size, alignment) bytes, or null after giving back all that was free.
  void* allocate(const Request& request);

  // Holds so many free bytes in a row, for blocks of any size.
  bool reserve(size_t size, bool survives_trim);

  // Empties every thread's cache and gives back all that is free.
  // False if the provider refused a chunk.
  bool trim() { return trim(Extents::Trim::kAll); }

  // For when the last user has gone: keeps only the policy's reserve.
  void trim_to_reserve();

  Provider& provider() const { return extents_.provider(); }
  const CentralLists& labelled_lists() const { return labelled_lists_; }

  Statistics statistics();

  // Both belong to the heap's user, and are set before it matters.
  std::atomic<PendingFrees*> pending_frees{nullptr};
  std::atomic<void*> user{nullptr};

  // Where any address lies. Of heaps that are nested in each other's blocks, it is the innermost.
  struct Place {
    Heap* heap = nullptr;
    char* block = nullptr;  // Null between blocks. A free small block may be taken for a live one.
    size_t size = 0;
  };
  static Place place_of(const void* address);
  static bool any_contains(const void* address) { return place_of(address).heap != nullptr; }
  static void trim_all();
  // For a shortage outside any heap: those that consume what is lacking give back what they keep.
  static void trim_consumers(unsigned lacking);
  static void on_fork(ForkPhase phase);

  explicit Heap(Provider& provider);
  Links<Heap> links;

 private:
  friend class Block;

  struct Result {
    void* block;
    Outcome outcome;
    size_t dirty_size = 0;  // What has yet to be cleared.
  };
  Result refill(CentralLists& lists, SizeClass size_class, bool single, RetryLevel level);
  Result allocate_small(const Request& request, RetryLevel level);
  Result allocate_large(const Request& request, RetryLevel level);
  template <class Attempt>
  Outcome with_retries(Attempt attempt);
  template <class Attempt>
  Outcome retry_in_shortage(Attempt attempt);
  template <class Action>
  static void for_each_open(Action action);
  void add(CentralLists& lists, bool cached);
  bool collect();
  bool collect_others();
  void free_small(CentralLists& lists, SizeClass size_class, void* block);
  bool trim(Extents::Trim how);
  size_t shrink_threshold() const;
  bool is_shrinking() const;
  void note_freed_run(size_t bytes);
  void end_freed_run();
  List<CentralLists> all_lists_;
  Extents extents_;
  CentralLists labelled_lists_;
  std::atomic<uint16_t> account_{0};  // In thread caches; 0 while no lane has bins.
  std::atomic<uint64_t> reuses_{0};
  std::atomic<bool> closed_{false};
  std::atomic<unsigned> visitors_{0};  // Threads at work here on behalf of other heaps.

  // After a long run of frees with no refill the caches are emptied and bypassed, or a few cached
  // blocks would keep most chunks alive. If allocation then resumes, "long" doubles.
  alignas(kCacheLine) std::atomic<size_t> freed_run_{0};
  std::atomic<size_t> learned_run_{0};
};

}  // namespace ompmem::pool
