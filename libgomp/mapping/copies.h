// Tells the trace what target constructs copy. It changes nothing that they do.
#pragma once

#include "libgomp/mapping/map_kinds.h"
#include "libgomp/mapping/presence.h"
#include "libgomp/support/buffer.h"
#include "libgomp/tracing/events.h"

namespace ompmem::mapping {

using tracing::format::Construct;

// Lives as long as the call of libgomp. It does nothing unless tracing::is_on().
class [[nodiscard]] Copies {
 public:
  struct Clauses {
    Construct construct;
    int device;  // As the compiler passes it.
    size_t count;
    void* const* addresses;
    const size_t* sizes;
    const MapKind* kinds;
    const void* caller;
    bool is_deferred = false;
    void (*region)(void*) = nullptr;
  };

  explicit Copies(const Clauses& clauses) {
    if (tracing::is_on()) [[unlikely]]
      begin(clauses);
  }
  Copies(const Copies&) = delete;
  ~Copies() {
    if (open_) [[unlikely]]
      end(open_);
  }

  // After libgomp has ended the calling thread's innermost `target data`.
  static void end_data_region();

 private:
  class Execution;
  void begin(const Clauses& clauses);
  static void end(Execution* execution);

  [[gnu::tls_model("initial-exec")]] static constinit thread_local Execution* data_regions_;
  Execution* open_ = nullptr;
};

// For an omp_target_memcpy that has succeeded, while tracing::is_on().
void note_memcpy(const void* to, int to_device, const void* from, int from_device, size_t size,
                 const void* caller);

}  // namespace ompmem::mapping
