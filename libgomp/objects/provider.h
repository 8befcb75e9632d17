// The providers of ompmem.h. Each is also what a heap takes its chunks from.
#pragma once

#include <optional>

#include "libgomp/linux/allocator.h"
#include "libgomp/objects/handle_table.h"
#include "libgomp/support/address_map.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/list.h"
#include "libgomp/support/mutex.h"

namespace ompmem::objects {

class Pool;

// What a provider's memory is.
struct Nature {
  ompmem_kind kind = OMPMEM_KIND_PAGEABLE;
  int device = OMPMEM_HOST;

  bool is_host_accessible() const { return kind != OMPMEM_KIND_DEVICE; }
  bool operator==(const Nature&) const = default;
};

// Checks what a user has said, and gives a device only to memory that has one.
std::optional<Nature> resolve_nature(ompmem_kind kind, int device);

// For memory that the host can access.
linux::Kind backend_kind(Nature nature);

// A virtual call that fails records the thread's error, or leaves that to explain_failure().
class Provider : public pool::Provider {
 public:
  // Null, with the thread's error set, for a handle that is none.
  static Provider* find(Handle handle);

  // Takes a new provider, or null if there was no memory for one. The handle holds a reference.
  static ompmem_status publish(Provider* provider, Handle& handle);
  ompmem_status withdraw();

  void retain() { ++references_; }
  void drop();

  Nature nature() const { return nature_; }
  Handle handle() const { return handle_; }

  // The status of the call for `size` bytes that has failed since forget_last_status().
  ompmem_status failure(size_t size) {
    return last_status() != OMPMEM_SUCCESS ? last_status() : explain_failure(size);
  }

  // What a region costs beyond its size, where users can see that: the forecast, and the fact.
  virtual size_t padding_for(size_t /*size*/, size_t /*alignment*/) const { return 0; }
  virtual size_t padding_of(const pool::Region& /*region*/) const { return 0; }

  // Whether all its memory has been released for the program's exit.
  virtual bool is_finalised() const { return false; }
  ompmem_status refuse_late_request() const {
    return fail(OMPMEM_ERROR_UNSUPPORTED,
                "device %d's memory has been released for the program's exit; allocate earlier",
                nature_.device);
  }

  // For users who take its memory themselves.
  ompmem_status allocate(size_t size, size_t alignment, void*& memory);
  ompmem_status free(void* memory);
  struct Lent {
    Nature nature;
    pool::Region region;
  };
  static std::optional<Lent> lent_around(const void* address);

  static void on_fork(ForkPhase phase);

  // Set for a built-in provider, before it is published.
  bool is_immortal = false;
  std::optional<linux::Kind> shared_kind;    // If omp_alloc has a heap of the same memory.
  std::atomic<Pool*> builtin_pools[2] = {};  // The second is fenced.

  Links<Provider> links;

 protected:
  explicit Provider(Nature nature) : nature_(nature) {}
  ~Provider() = default;

  virtual ompmem_status explain_failure(size_t /*size*/) { return fail_for_metadata(); }

  // Frees the object, once nothing uses it.
  virtual void destroy() {}

  // Guards the records of all providers. It is never held over a call of one.
  static Mutex mutex;

 private:
  Nature nature_;
  Handle handle_ = 0;
  std::atomic<size_t> references_{1};
  AddressMap<pool::Region> lent_;
};

// What a user's function returned, as the thread's error unless the function has set that itself.
template <class Call>
ompmem_status call_user(const char* what, Call call) {
  forget_last_status();
  const ompmem_status status = call();
  if (status == OMPMEM_SUCCESS || status == last_status()) return status;
  return fail(status, "%s returned %s; it can say why with ompmem_set_error", what,
              name_of(status));
}

// Marks the thread as inside a provider's user-written code. A free that this code makes may lead
// to the release of one of the provider's own chunks, which must wait: the code may hold a lock.
class [[nodiscard]] InUsersCode {
 public:
  explicit InUsersCode(const Provider& provider)
      : provider_(&provider), outer_(std::exchange(innermost_, this)) {}
  InUsersCode(const InUsersCode&) = delete;
  ~InUsersCode() { innermost_ = outer_; }

  static bool of(const Provider& provider) {
    const InUsersCode* scope = innermost_;
    while (scope && scope->provider_ != &provider) scope = scope->outer_;
    return scope != nullptr;
  }

 private:
  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local const InUsersCode* innermost_ =
      nullptr;
  const Provider* provider_;
  const InUsersCode* outer_;
};

inline ompmem_status fail_for_double_free(const void* block) {
  return fail(OMPMEM_ERROR_INVALID_ARGUMENT, "double free of the block at %p; free each block once",
              block);
}

ompmem_status check_ops_version(unsigned version);

// 0 stands for the default, and passes.
ompmem_status check_alignment(size_t alignment);

// The kinds of provider. The first two give null, with the thread's error set, on failure.
Provider* builtin_provider(Nature nature);
Provider* builtin_provider(linux::Kind kind);
ompmem_status create_custom_provider(const ompmem_provider_ops& ops, void* state, Nature nature,
                                     Handle& handle);
ompmem_status create_buffer_provider(void* buffer, size_t size, Nature nature, Handle& handle);
ompmem_status create_tracing_provider(Provider& inner, ompmem_provider_tracer tracer, void* data,
                                      Handle& handle);

// Guards the list of built-in providers; taken before Provider's own lock.
void guard_builtin_providers(ForkPhase phase);

}  // namespace ompmem::objects
