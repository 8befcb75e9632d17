// Calls of the functions that users give their own providers, pools and fences.
#pragma once

#include "libgomp/providers/provider.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/shelter.h"

namespace ompmem::providers {

inline ompmem_status check_ops_version(unsigned version) {
  if (version >= 1 && version <= OMPMEM_OPS_VERSION) return OMPMEM_SUCCESS;
  return fail(version == 0 ? OMPMEM_ERROR_INVALID_ARGUMENT : OMPMEM_ERROR_UNSUPPORTED,
              "the operations have version %u, and this ompmem knows up to %u; set it to "
              "OMPMEM_OPS_VERSION, or use a newer library",
              version, OMPMEM_OPS_VERSION);
}

// The function may fork, which interrupts no change to our records.
template <class Call>
auto run_users_code(Call call) {
  const EntryScope::Pause pause;
  return sheltered(call);
}

// What a user's function returned, as the thread's error unless the function has set that itself.
template <class Call>
ompmem_status call_user(const char* what, Call call) {
  forget_last_status();
  const ompmem_status status = run_users_code(call);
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

}  // namespace ompmem::providers
