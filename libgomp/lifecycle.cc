// What happens when the library is loaded and when the process forks. Nothing is torn down at exit
// or unload: other threads and later destructors may still allocate, and the library is never
// unmapped.
#include "libgomp/heaps/pool.h"
#include "libgomp/linux/budget.h"
#include "libgomp/mapping/attachments.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/modes/sharing.h"
#include "libgomp/openmp/allocators.h"
#include "libgomp/openmp/default_allocator.h"
#include "libgomp/openmp/llvm_memory.h"
#include "libgomp/pins/pinning.h"
#include "libgomp/plugins/plugins.h"
#include "libgomp/pool/heap.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/keep_dlerror.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/settings.h"
#include "libgomp/tracing/events.h"
#include "libgomp/watch/watch.h"

namespace ompmem {
namespace {

// In the order of support/lock_rank.h.
void on_fork(ForkPhase phase) {
  const KeepErrno keep;
  if (phase == ForkPhase::kLock) {
    modes::sharing::unshare_for_fork();
    modes::pinnable::unpin_for_fork();
  }
  if (phase == ForkPhase::kRepair) {
    plugins::drop_in_child();
    device::usm_ranges::forget_in_child();
    mapping::forget_attachments_in_child();
    linux::forget_pinned_in_child();
    pins::forget_in_child();
  }
  tracing::guard_module_walk(phase);
  guard_object_walk(phase);
  modes::sharing::on_fork(phase);
  modes::pinnable::on_fork(phase);
  openmp::llvm_memory::on_fork(phase);
  openmp::on_fork(phase);
  heaps::Pool::on_fork(phase);
  providers::Provider::on_fork(phase);
  watch::on_fork(phase);
  pool::Heap::on_fork(phase);
  tracing::on_fork(phase);
  AddressIndex::on_fork(phase);
  metadata::on_fork(phase);
}

// libgomp's constructor may call us before this one, so no other code depends on it.
[[gnu::constructor]] void on_load() {
  const KeepErrno keep;
  handle_forks(on_fork, pool::is_in_own_cache);
  KeepDlerror::prepare();
  // Before the program can change its directory. Otherwise the settings wait for their first use.
  if (!environment("OMPMEM_TRACE").empty()) tracing::decide_outputs();
  // Before the program can make libgomp load its plugins, or hold the loader's lock in a thread.
  if (runtimes::libgomp())
    runtimes::libomptarget_in_front();
  else
    runtimes::libomp();  // A call that interrupts another needs a runtime, and cannot look for one.
  modes::start();
  openmp::read_initial_allocator();
  runtimes::check_lookup_order();
}

// After the program's own destructors, which may still free.
[[gnu::destructor]] void on_exit() {
  const EntryScope entry;
  // A signal handler may have called exit while the thread holds what these need.
  if (!Hold::any(Hold::kRecords)) tracing::finish_at_exit();
  if (Hold::any()) return;
  modes::explain_lock_limit();
  modes::report_idle_settings();
  watch::check_at_exit();
}

}  // namespace
}  // namespace ompmem
