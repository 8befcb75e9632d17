// Milliseconds to get memory that the process has never had, and to write every page of it.
#include "bench/workload.h"

namespace bench {
namespace {

void write_pages(void* block, size_t from, size_t to) {
  for (size_t offset = from; offset < to; offset += 4 * kKiB)
    static_cast<volatile char*>(block)[offset] = 1;
}

double first_block(const auto calls, size_t size) {
  const Stopwatch watch;
  void* block = allocate_and_write(calls, size);
  write_pages(block, 0, size);
  const double elapsed = watch.nanoseconds();
  require_locked(block);
  return elapsed / 1e6;
}

double regrow(const auto calls, size_t size, size_t most) {
  if (!contender().resize) give_up("this contender cannot resize");
  const Stopwatch watch;
  void* block = allocate_and_write(calls, size);
  while (size < most) {
    const size_t grown = std::min(size + size / 2, most);
    if (!(block = contender().resize(block, size, grown))) give_up("a resize failed");
    write_pages(block, size, grown);
    size = grown;
  }
  const double elapsed = watch.nanoseconds();
  require_locked(static_cast<char*>(block) + size - 1);
  return elapsed / 1e6;
}

}  // namespace

void add_first_use_workloads() {
  add_once("first-block", [](auto calls) { return first_block(calls, 512 * kMiB); });
  add_once("regrow", [](auto calls) { return regrow(calls, 4 * kKiB, 256 * kMiB); });
}

}  // namespace bench
