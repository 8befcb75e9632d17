#include "libgomp/linux/budget.h"

#include <unistd.h>

#include <atomic>

#include "libgomp/os/free_memory.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"
#include "libgomp/support/process.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/text.h"

namespace ompmem::linux {
namespace {

constinit std::atomic<size_t> pinned{0};

// Bytes that may be pinned before the kernel's figures are read again.
constinit std::atomic<size_t> unchecked_room{0};

// Pinning makes every page resident at once, so too much of it would call in the OOM killer.
Failure check_free_memory(size_t size) {
  for (size_t room = unchecked_room; size <= room;)
    if (unchecked_room.compare_exchange_weak(room, room - size)) return {};
  const os::FreeMemory memory = os::read_free_memory();
  // The page tables, and the program's next steps, need some too.
  const size_t margin = std::min(memory.total / 32, 64 * kMiB) + size / 256;
  // What other threads are pinning just now does not show in what is left.
  if (size + margin > memory.left || pinned + margin > memory.total) {
    unchecked_room = 0;
    return Failure::shortage(memory.bound_by_cgroup ? Cause::kCgroup : Cause::kMachine);
  }
  unchecked_room = std::min((memory.left - size - margin) / 16, 64 * kMiB);
  return {};
}

}  // namespace

std::optional<size_t> read_size(const char* name, std::optional<size_t> whole) {
  const std::string_view text = environment(name);
  if (text.empty()) return std::nullopt;
  const std::optional<size_t> size = parse_size(text, whole ? *whole : total_memory());
  if (!size) report_error("%s=\"%.*s\" is ignored; write %s", name, OMPMEM_TEXT(text), kSizeForms);
  return size;
}

const Budget& budget() {
  static constinit Budget values{};
  static constinit Once once;
  once.run([] {
    values.pinned_limit = read_size("OMPMEM_PINNED_LIMIT").value_or(kUnlimited);
    values.keep = read_size("OMPMEM_KEEP");
  });
  return values;
}

size_t total_memory() {
  static constinit size_t total = 0;
  static constinit Once once;
  once.run([] {
    const size_t machine = sysconf(_SC_PHYS_PAGES) * system_page_size();  // Even without /proc.
    total = std::min(machine, os::read_free_memory().total);
  });
  return total;
}

Failure reserve_pinned(size_t size, size_t resident) {
  const size_t limit = budget().pinned_limit;
  for (size_t total = pinned;;) {
    if (size > limit - total) return Failure::shortage(Cause::kPinnedLimit);
    if (pinned.compare_exchange_weak(total, total + size)) break;
  }
  const Failure failure = check_free_memory(size - resident);
  if (failure) pinned -= size;
  return failure;
}

void unreserve_pinned(size_t size) { pinned -= size; }

size_t pinned_bytes() { return pinned; }

void forget_pinned_in_child() { pinned = 0; }

}  // namespace ompmem::linux
