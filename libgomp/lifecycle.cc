// What happens when the library is loaded and when the process forks. Nothing happens at exit or
// unload: other threads and later destructors may still allocate, and the library is never
// unmapped.
#include <pthread.h>

#include "libgomp/host_runtime.h"
#include "libgomp/linux/allocator.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/plugins.h"
#include "libgomp/pool/heap.h"
#include "libgomp/support/metadata.h"

namespace ompmem {
namespace {

// Outermost lock first.
template <ForkPhase kPhase>
void on_fork() {
  const KeepErrno keep;
  if (kPhase == ForkPhase::kInChild) {
    drop_plugins_in_child();
    backend::reset_in_child();
  }
  openmp::on_fork(kPhase);
  pool::Heap::on_fork(kPhase);
  metadata::on_fork(kPhase);
}

// libgomp's constructor may call us before this one, so no other code depends on it.
[[gnu::constructor]] void on_load() {
  const KeepErrno keep;
  pthread_atfork(on_fork<ForkPhase::kBefore>, on_fork<ForkPhase::kInParent>,
                 on_fork<ForkPhase::kInChild>);
  openmp::read_initial_allocator();
  check_lookup_order();
}

}  // namespace
}  // namespace ompmem
