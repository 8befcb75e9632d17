#include "libgomp/mapping/clauses.h"

#include "libgomp/device/libgomp_devices.h"
#include "libgomp/mapping/device_numbers.h"
#include "libgomp/mapping/entries.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/offload/hooks.h"
#include "libgomp/runtimes/runtimes.h"

namespace ompmem::mapping {
namespace {

using device::usm_ranges::Device;

struct DataRegion {
  DataRegion(unsigned depth, const void* caller, DataRegion* enclosing)
      : depth(depth), caller(caller), enclosing(enclosing) {}

  unsigned depth;
  const void* caller;
  DataRegion* enclosing;
  ScopedBuffer<modes::pinnable::Range*> ranges;
};

// Only the regions that need one have a record.
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned region_depth = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local DataRegion* latest_region = nullptr;

DataRegion* innermost_region() {
  return latest_region && latest_region->depth == region_depth ? latest_region : nullptr;
}

}  // namespace

void trace_clauses(const tracing::Construct& construct, const Clauses& clauses, bool is_deferred) {
  tracing::note_activity();
  runtimes::offloading();  // Its devices are counted now, as the construct would have them.
  const Device device(device_meant(clauses.device, Numbering::kConstruct));
  if (!device) return;
  static constinit std::atomic<bool> has_told{false};
  if (!offload::has_wrapped_hooks() && !has_told.exchange(true))
    tracing::noticed(tracing::Type::kUnseen, nullptr);
  clauses.for_each_data([&](char* address, size_t size, MapKind kind) {
    for (const bool is_to_host : {false, true}) {
      if ((kind & (is_to_host ? kFrom : kTo)) == 0) continue;
      if (device.shares(address))
        tracing::Construct::note_copy(
            {{Space::kUnified}, address, size}, device.number(),
            tracing::format::kNotCopied | (is_to_host ? tracing::format::kFromDevice : 0));
      else if (is_deferred)
        construct.defer(address, is_to_host);
    }
  });
}

void trace_region(const tracing::Construct& construct, int number, bool is_deferred) {
  const int meant = device_meant(number, Numbering::kConstruct), count = device::count_in_libgomp();
  // Without any device the default is the host, which libgomp may call -1 or 0.
  const bool asks_for_host =
      count == 0 ? number < -1 && meant == number : meant < 0 || meant == count;
  if (construct.has_launched() || asks_for_host) return;
  const Device device(meant);
  if (!device || (offload::has_wrapped_hooks() && !(is_deferred && device.defers())))
    tracing::noticed(tracing::Type::kOnHost, tracing::Construct::current_site());
}

void begin_data_region(const Clauses& clauses, const void* caller) {
  ++region_depth;
  if (!tracing::is_on() && !modes::pins_copies()) return;
  DataRegion* region = metadata::create<DataRegion>(region_depth, caller, latest_region);
  if (!region) return require_memory(false);
  latest_region = region;
  if (!modes::pins_copies()) return;
  clauses.for_each_data([=](char* address, size_t size, MapKind) {
    if (modes::pinnable::Range* range = modes::pinnable::add_mapped(address, size))
      require_memory(region->ranges.append(range));
  });
}

const void* site_of_data_region() { return innermost_region() ? latest_region->caller : nullptr; }

void end_data_region() {
  if (DataRegion* region = innermost_region()) {
    for (modes::pinnable::Range* range : region->ranges) modes::pinnable::remove(*range);
    latest_region = region->enclosing;
    metadata::destroy(region);
  }
  --region_depth;
}

}  // namespace ompmem::mapping
