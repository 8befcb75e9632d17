#include "libgomp/support/loaded_objects.h"

#include <span>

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

dl_phdr_info object_at(const void* address) {
  struct Search {
    uintptr_t address;
    dl_phdr_info found;
  } search{reinterpret_cast<uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* object, size_t, void* data) {
    Search& it = *static_cast<Search*>(data);
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
      if (segment.p_type == PT_LOAD &&
          it.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        return it.found = *object, 1;
    return 0;
  };
  walk_loaded_objects(visit, &search);
  return search.found;
}

void guard_object_walk(ForkPhase phase) { walk_mutex.hold_across_fork(phase); }

}  // namespace ompmem
