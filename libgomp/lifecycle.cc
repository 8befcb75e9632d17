// What happens when the library is loaded and when the process forks. Nothing is torn down at exit
// or unload: other threads and later destructors may still allocate, and the library is never
// unmapped.
#include "libgomp/host_runtime.h"
#include "libgomp/linux/budget.h"
#include "libgomp/linux/heaps.h"
#include "libgomp/linux/pinning.h"
#include "libgomp/linux/pins.h"
#include "libgomp/mapping/attachments.h"
#include "libgomp/mapping/presence.h"
#include "libgomp/objects/pool.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/openmp/llvm_memory.h"
#include "libgomp/plugins.h"
#include "libgomp/pool/heap.h"
#include "libgomp/support/fork_window.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/settings.h"
#include "libgomp/trace/events.h"
#include "libgomp/watch/watch.h"

namespace ompmem {
namespace {

// Outermost lock first.
void on_fork(ForkPhase phase) {
  const KeepErrno keep;
  if (phase == ForkPhase::kInChild) {
    drop_plugins_in_child();
    usm_ranges::forget_in_child();
    mapping::forget_attachments_in_child();
    backend::forget_pinned_in_child();
    backend::forget_pinning_in_child();
  }
  tracing::guard_module_walk(phase);
  mapping::presence::on_fork(phase);
  backend::pins::on_fork(phase);
  guard_object_walk(phase);
  openmp::llvm_memory::on_fork(phase);
  openmp::on_fork(phase);
  objects::Pool::on_fork(phase);
  backend::guard_heaps(phase);
  watch::on_fork(phase);
  pool::Heap::on_fork(phase);
  tracing::on_fork(phase);
  metadata::on_fork(phase);
}

// libgomp's constructor may call us before this one, so no other code depends on it.
[[gnu::constructor]] void on_load() {
  const KeepErrno keep;
  handle_forks(on_fork);
  // Before the program can change its directory. Otherwise the settings wait for their first use.
  if (!environment("OMPMEM_TRACE").empty()) tracing::decide_outputs();
  host_runtime();  // Before the program can make libgomp load its plugins.
  openmp::read_initial_allocator();
  check_lookup_order();
}

// After the program's own destructors, which may still free.
[[gnu::destructor]] void on_exit() {
  tracing::finish_at_exit();
  watch::check_at_exit();
}

}  // namespace
}  // namespace ompmem
