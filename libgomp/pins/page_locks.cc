#include "libgomp/pins/page_locks.h"

#include "libgomp/linux/budget.h"
#include "libgomp/linux/refusal.h"
#include "libgomp/os/lock_all.h"
#include "libgomp/os/lock_limit.h"
#include "libgomp/os/mapping.h"
#include "libgomp/pins/table.h"
#include "libgomp/support/last_error.h"

namespace ompmem::pins::page_locks {
namespace {

bool has_locked_page(Interval pages) { return os::has_locked_page(pages.base(), pages.size()); }

// Empty if the first page is locked.
Interval unlocked_front(Interval pages) {
  const size_t page = system_page_size();
  if (has_locked_page({pages.begin, pages.begin + page})) return {};
  if (!has_locked_page(pages)) return pages;
  Interval suspects = pages;  // The first locked page is among them.
  while (suspects.size() > page) {
    const uintptr_t middle = suspects.begin + suspects.size() / page / 2 * page;
    (has_locked_page({suspects.begin, middle}) ? suspects.end : suspects.begin) = middle;
  }
  return {pages.begin, suspects.begin};
}

Failure lock(HeldRanges& held, Interval pages) {
  if (const Failure failure = held.add(pages)) return failure;
  if (os::lock_pages(pages.base(), pages.size())) return {};
  const int error = errno;
  // The kernel checks the limit, marks the pages as locked, and only then tries to fault them in.
  const bool passed_limit = has_locked_page(pages);
  if (passed_limit) os::unlock_pages(pages.base(), pages.size());
  const Cause cause =
      passed_limit ? Cause::kMachine : os::why_lock_failed(linux::pinned_bytes(), error);
  held.remove(pages);
  if (passed_limit && error == ENOMEM)
    return fail_with_code(OMPMEM_ERROR_INVALID_ARGUMENT, error,
                          "cannot pin the %zu bytes at %p: some are inaccessible; check the "
                          "address and the size",
                          pages.size(), pages.base());
  return linux::describe_refusal({.pinned = true}, pages.size(), Failure::shortage(cause, error));
}

}  // namespace

Failure acquire(HeldRanges& held, Interval range) {
  Interval rest = range.pages();
  for (Interval gap; !(gap = held.first_gap(rest)).empty();) {
    const Interval unlocked = unlocked_front(gap);
    rest.begin = unlocked.empty() ? gap.begin + system_page_size() : unlocked.end;
    if (unlocked.empty()) continue;
    if (const Failure failure = lock(held, unlocked)) return failure;
  }
  return {};
}

Failure release(HeldRanges& held, Interval range) {
  Interval rest = range.pages();
  for (Interval ours; !(ours = held.first_in(rest)).empty();) {
    const Interval pages = table::first_untouched(ours.within(rest));
    rest.begin = pages.empty() ? ours.end : pages.end;
    if (pages.empty()) continue;
    if (!held.split_at(pages.begin) || !held.split_at(pages.end)) return fail_for_metadata();
    // An mlockall that came after our lock wants the pages too. Unmapped ones are unlocked already.
    if (!os::all_memory_is_locked() && !os::unlock_pages(pages.base(), pages.size()) &&
        os::is_mapped(pages.base(), pages.size()))
      return fail_with_code(OMPMEM_ERROR_OUT_OF_MEMORY, ENOMEM,
                            "cannot unlock the %zu bytes at %p: the process has too many mappings; "
                            "raise vm.max_map_count",
                            pages.size(), pages.base());
    held.remove(pages);
  }
  return {};
}

}  // namespace ompmem::pins::page_locks
