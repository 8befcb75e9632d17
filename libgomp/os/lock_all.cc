#include "libgomp/os/lock_all.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "libgomp/os/lock_limit.h"
#include "libgomp/os/mapping.h"
#include "libgomp/support/message.h"
#include "libgomp/support/process.h"

namespace ompmem::os {
namespace {

constinit std::atomic<bool> mode_was_entered{false};

}  // namespace

size_t lock_all_memory() {
  // Under a limit, MCL_FUTURE would succeed now and make pthread_create fail later.
  if (const size_t limit = proven_lock_limit(); limit != kUnlimited) return limit;
  // The system call, because sanitizers replace mlockall() with a function that does nothing.
  if (syscall(SYS_mlockall, MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) != 0) {
    report_notice(
        "-foffload-memory=pinned cannot lock all memory: mlockall: %m; it needs Linux 4.4");
    return kUnlimited;
  }
  trace("mlockall: all memory is locked");
  mode_was_entered = true;
  return kUnlimited;
}

bool is_locked_by_mode(char* fresh_mapping) {
  // The kernel refuses to discard locked pages, and a fresh one has nothing to lose.
  return mode_was_entered && madvise(fresh_mapping, system_page_size(), MADV_DONTNEED) != 0 &&
         errno == EINVAL;
}

bool all_memory_is_locked() {
  const size_t page = system_page_size();
  char* probe = map(page, page);
  if (!probe) return errno == EAGAIN;  // It was to be locked, beyond the limit.
  const bool locked = has_locked_page(probe, page);
  unmap(probe, page);
  return locked;
}

}  // namespace ompmem::os
