// Turns the records of one trace into figures.
#pragma once

#include <functional>
#include <optional>

#include "libgomp/tracing/advice.h"
#include "tools/report/figures.h"
#include "tools/report/trace_file.h"

namespace ompmem::tools {

struct LoadedModule {
  Module file;
  uint64_t start = 0, size = 0, bias = 0;

  bool holds(uint64_t address) const { return address - start < size; }
  bool operator==(const LoadedModule&) const = default;
};

struct CallSite {
  uint64_t address = 0;  // Returned to; 0 if unknown.
  unsigned kind = 0;
  unsigned construct = 0;  // Only for copies.
  bool is_mapped = false;  // It has the device memory of maps.
  std::optional<size_t> module;
  Activity activity;
};

// What one site copied of one pageable array, for one reason, in copies that would gain.
struct ArrayCopies {
  tracing::advice::Holder holder{};
  tracing::format::Obstacle obstacle{};
  size_t copier = 0;                  // A site.
  std::optional<size_t> allocator{};  // A site, for a block.
  uint64_t address = 0;               // For static data,
  std::optional<size_t> module{};     // and what holds it.
  Tally copied{};
};

struct Replayed {
  Process process;
  Histogram sizes{};
  std::vector<LoadedModule> modules;
  std::vector<CallSite> sites;
  std::vector<ArrayCopies> arrays;
};

// Calls `on_progress` between batches of records.
Replayed replay(TraceFile& trace, const std::function<void()>& on_progress);

}  // namespace ompmem::tools
