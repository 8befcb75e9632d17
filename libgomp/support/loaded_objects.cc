#include "libgomp/support/loaded_objects.h"

#include "libgomp/support/mutex.h"

namespace ompmem {
namespace {

// glibc leaves the lock of this walk held in a child that is forked during it.
constinit Mutex walk_mutex{LockRank::kObjectWalk};

}  // namespace

int walk_loaded_objects(int (*visit)(dl_phdr_info*, size_t, void*), void* data) {
  const Lock lock(walk_mutex);
  return dl_iterate_phdr(visit, data);
}

void guard_object_walk(ForkPhase phase) { walk_mutex.hold_across_fork(phase); }

}  // namespace ompmem
