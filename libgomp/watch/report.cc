#include "libgomp/watch/report.h"

#include <cstdio>
#include <tuple>

#include "libgomp/support/buffer.h"
#include "libgomp/support/message.h"
#include "libgomp/watch/ledger.h"
#include "libgomp/watch/watch.h"

namespace ompmem::watch {
namespace {

const char* name_of(MemoryKind kind) {
  if (kind.space == Space::kUnified) return kind.pinned ? "pinned USM" : "USM";
  return kind.pinned ? "pinned" : "ordinary";
}

struct Leak {
  const void* site;
  const char* kind;
  size_t bytes;
  size_t blocks;
};

}  // namespace

BlockText::BlockText(const Record& record) {
  snprintf(text_, sizeof text_, "%s block of %zu bytes at %p, allocated at %s%s%s",
           name_of(record.kind), record.size, static_cast<void*>(record.block()),
           SiteText(record.allocated_at).c_str(), record.freed_at ? " and freed at " : "",
           record.freed_at ? SiteText(record.freed_at).c_str() : "");
}

void stop_if_inside_block(const void* pointer, const void* caller) {
  if (const std::optional<Record> around = ledger::find_around(pointer))
    stop("free of a pointer into the middle of a block", *around, caller);
}

void report_leaks() {
  ScopedBuffer<Leak> leaks;
  // What a child inherited is for its parent to free.
  ledger::for_each([&](const Record& record) {
    if (!record.freed_at && !record.inherited)
      (void)leaks.append({record.allocated_at, name_of(record.kind), record.size, 1});
  });
  const auto origin = [](const Leak& leak) { return std::tuple(leak.site, leak.kind); };
  std::ranges::sort(leaks, {}, origin);
  Leak* group = nullptr;
  Leak total{};
  for (Leak& leak : leaks) {
    total.bytes += leak.bytes;
    ++total.blocks;
    if (group && origin(*group) == origin(leak)) {
      group->bytes += leak.bytes;
      group->blocks += std::exchange(leak.blocks, 0);
    } else {
      group = &leak;
    }
  }
  leaks.erase_if([](const Leak& leak) { return leak.blocks == 0; });
  std::ranges::sort(leaks, std::ranges::greater{}, &Leak::bytes);

  constexpr size_t kMostLines = 50;
  for (const Leak& leak : std::span(leaks.begin(), std::min(leaks.size(), kMostLines)))
    report_finding("leak: %zu bytes in %zu %s block(s) allocated at %s", leak.bytes, leak.blocks,
                   leak.kind, SiteText(leak.site).c_str());
  if (leaks.size() > kMostLines)
    report_finding("leak: %zu bytes in %zu blocks in all; %zu smaller places are not shown",
                   total.bytes, total.blocks, leaks.size() - kMostLines);
}

}  // namespace ompmem::watch
