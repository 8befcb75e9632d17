// What the runtime tells OMPMEM_STATS and OMPMEM_TRACE. While either is on no fast path opens,
// so that every block is seen. All of it keeps errno.
#pragma once

#include <atomic>
#include <cstddef>

#include "libgomp/support/memory_kind.h"
#include "libgomp/support/process.h"
#include "libgomp/tracing/format.h"

namespace ompmem::tracing {

using format::Record;
using format::Sequel;
using format::Source;
using format::Type;

enum Output : uint8_t { kTable = 1, kFile = 2, kUndecided = 4 };
[[gnu::visibility("hidden")]] extern constinit std::atomic<uint8_t> outputs;
uint8_t decide_outputs();

inline bool wants(uint8_t any_of) {
  const uint8_t known = outputs.load(std::memory_order_acquire);
  return known != 0 && ((known != kUndecided ? known : decide_outputs()) & any_of) != 0;
}
inline bool is_on() { return wants(kTable | kFile); }

struct Block {
  MemoryKind kind;
  const void* address;
  size_t size;  // As requested.
};

// These are for when is_on(). An allocation is told once it is made.
void allocated(const Block& block, const void* caller, uint8_t flags = 0);
void refused(const MemoryKind& kind, size_t size, Sequel sequel, const void* caller);
void copied(const Block& host_side, int device, format::Construct construct, uint8_t flags,
            const void* caller, format::Obstacle obstacle = {});
void found_array(const Block& array, format::Storage storage, const void* allocator);
void noticed(Type type, const void* caller);  // kOnHost or kUnseen.

// For a caller that has another way to serve its request: a refusal meanwhile is no failure.
class [[nodiscard]] FallbackFollows {
 public:
  explicit FallbackFollows(bool follows = true) : was_inside_(inside_) { inside_ |= follows; }
  FallbackFollows(const FallbackFollows&) = delete;
  ~FallbackFollows() { inside_ = was_inside_; }

  static bool is_inside() { return inside_; }

 private:
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local bool inside_ = false;
  bool was_inside_;
};

// Gives this process its table and its file even if nothing else happens.
void note_activity();

// A free takes its place in the order before the address can be reused, though it may yet fail.
class [[nodiscard]] TentativeFree {
 public:
  TentativeFree(const Block& block, const void* caller, uint8_t flags);
  void end(bool happened);

 private:
  Record record_;
  Record* slot_;
};

// Times one call of a driver or the kernel. It does nothing unless is_on().
class [[nodiscard]] Call {
 public:
  explicit Call(Type type) : type_(type) {
    if (is_on()) [[unlikely]]
      begin();
  }

  void end(bool succeeded, const MemoryKind& kind, Source source, const void* address,
           size_t size) {
    if (began_ != 0) [[unlikely]]
      finish({kind, address, size}, source, succeeded ? 0 : format::kFailed);
  }

  // Instead, for a kRelease that was to resize a mapping. `address` is null if it failed.
  void end_resize(const Block& old, Source source, const void* address, size_t size);

 private:
  void begin();
  void finish(const Block& chunk, Source source, uint8_t flags);

  Type type_;
  uint64_t began_ = 0;
  Record* slot_ = nullptr;
};

// The first is the outermost lock of a fork, and the second the innermost.
void guard_module_walk(ForkPhase phase);
void on_fork(ForkPhase phase);

// From the library's destructor. The table and the file's end follow every other destructor.
void finish_at_exit();

}  // namespace ompmem::tracing
