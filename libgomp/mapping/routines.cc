// The entry points that stand before libgomp's target constructs, so that USM reaches a device at
// its own address and is never copied.
#include "libgomp/device/libgomp_devices.h"
#include "libgomp/device/table.h"
#include "libgomp/mapping/attachments.h"
#include "libgomp/mapping/clauses.h"
#include "libgomp/mapping/construct_scope.h"
#include "libgomp/mapping/device_numbers.h"
#include "libgomp/mapping/host_pointers.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/modes/sharing.h"
#include "libgomp/modes/static_data.h"
#include "libgomp/offload/progress.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/driver_scope.h"
#include "libgomp/support/export.h"
#include "libgomp/target.h"

using namespace ompmem;
using namespace ompmem::mapping;
using device::usm_ranges::Device;
using tracing::format::Construct;

namespace {

constexpr unsigned kNowait = 1;
constexpr unsigned kExitData = 2;
constexpr int kOnHost = -2;

// The device of a construct, ready for USM. False if the construct needs no care.
Device prepare_device(int number, size_t count, void* const* addresses) {
  const bool may_share = device::usm_ranges::any() || modes::is_unified();
  if (may_share || awaits_device_hint())
    number = device_meant(number, Numbering::kConstruct, {addresses, count});
  if (awaits_device_hint() && number >= 0 && number < device::count_in_libgomp())
    hint_device(number);
  const Device device(may_share ? number : -1);
  if (device) device.associate_ranges();
  return device;
}

// Firstprivate data is captured before a construct waits for its dependences, which may change it.
// Like libgomp, this changes the compiler's own array, as later entries may point into that.
void capture_firstprivates(size_t count, void** addresses, const size_t* sizes,
                           const MapKind* kinds, Buffer<char>& copies) {
  const auto is_captured = [&](size_t i) {
    return kind_of(kinds[i]) == kFirstprivate && addresses[i] && sizes[i] != 0;
  };
  for (size_t i = 0; i < count; ++i)
    if (is_captured(i)) require_memory(copies.append({static_cast<char*>(addresses[i]), sizes[i]}));
  char* copy = copies.begin();
  for (size_t i = 0; i < count; ++i)
    if (is_captured(i)) addresses[i] = std::exchange(copy, copy + sizes[i]);
}

// The host's values must be back before the host goes on, so the region is not deferred.
void run_with_device_values(const Device& device, void (*region)(void*), const Entries& entries,
                            unsigned flags, void** arguments) {
  const runtimes::Libgomp& runtime = runtimes::offloading();
  require_host_values(entries.attachments);
  // Its own data is mapped by an enclosing region, since only then are the device's addresses
  // known.
  const bool enclosed = entries.attachments.size() != 0 || entries.must_be_mapped_first;
  if (enclosed) {
    ScopedBuffer<MapKind> kinds;
    for (const MapKind kind : entries.kinds)
      require_memory(kinds.append(for_enclosing_region(kind)));
    runtime.target_data(device.number(), entries.count, entries.addresses, entries.sizes.begin(),
                        kinds.begin());
  }
  {
    const DeviceValues values(device, entries.attachments);
    runtime.target(device.number(), region, entries.count, entries.addresses, entries.sizes.begin(),
                   entries.kinds.begin(), flags & ~kNowait, nullptr, arguments);
  }
  if (enclosed) runtime.target_end_data();
}

unsigned flags_for(const Entries& entries, unsigned flags) {
  return entries.can_be_deferred ? flags : flags & ~kNowait;
}

void run_region(int number, void (*region)(void*), size_t count, void** addresses, size_t* sizes,
                MapKind* kinds, unsigned flags, void** depend, void** arguments) {
  const runtimes::Libgomp& runtime = runtimes::offloading();
  const Device device = prepare_device(number, count, addresses);
  if (!device)
    return runtime.target(number, region, count, addresses, sizes, kinds, flags, depend, arguments);
  const auto rewrite = [&] {
    return Entries(device, Entries::Construct::kMapping, count, addresses, sizes, kinds);
  };
  const auto needs_device_values = [&](const Entries& entries) {
    // libgomp maps a region's code like data. Without any for this device, the host runs it.
    return (entries.attachments.size() != 0 || entries.must_be_mapped_first ||
            has_attachments(device)) &&
           runtime.target_is_present(reinterpret_cast<void*>(region), device.number());
  };
  // In a frame of its own, since entries are large.
  const auto would_need_them = [&]() __attribute__((noinline)) {
    return needs_device_values(rewrite());
  };
  // The tasks that it waits for may allocate USM and attach pointers, so the wait comes first.
  ScopedBuffer<char> firstprivates;
  if (depend && (!(flags & kNowait) || !device.defers() || would_need_them())) {
    capture_firstprivates(count, addresses, sizes, kinds, firstprivates);
    runtime.taskwait_depend(std::exchange(depend, nullptr));
    flags &= ~kNowait;
    device.associate_ranges();
  }
  Entries entries = rewrite();
  std::optional<modes::sharing::Region> sharing;
  if (!depend && modes::sharing::applies_to(device.number())) {
    sharing.emplace();
    if (!keep_host_pointers(device, entries, reinterpret_cast<void*>(region))) {
      sharing.reset();
      return runtime.target(kOnHost, region, count, addresses, sizes, kinds, flags & ~kNowait,
                            nullptr, arguments);
    }
  }
  // While it waits for dependences, libgomp runs the program's other tasks.
  const DriverScope scope(!depend);
  if (!depend && needs_device_values(entries))
    return run_with_device_values(device, region, entries, flags, arguments);
  runtime.target(number, region, count, entries.addresses, entries.sizes.begin(),
                 entries.kinds.begin(), flags_for(entries, flags), depend, arguments);
}

}  // namespace

// A module's constructor calls this, which is how we meet a libgomp that has come with the module
// before it has loaded its plugins.
OMPMEM_EXPORT void GOMP_offload_register_ver(unsigned version, const void* host_table, int type,
                                             const void* image) {
  const ConstructScope construct_scope;
  const auto register_image = runtimes::image_registrar_of(host_table);
  image = modes::image_to_register(version, host_table, image);
  register_image(version, host_table, type, image);
  offload::note_image(version, image);
  modes::static_data::add_module(host_table);
  modes::sharing::add_module(host_table);
  plugins::report_missed_settings();
}

OMPMEM_EXPORT void GOMP_offload_unregister_ver(unsigned version, const void* host_table, int type,
                                               const void* image) {
  const ConstructScope construct_scope;
  if (!Hold::any()) {  // Else a signal handler has called exit.
    modes::static_data::remove_module(host_table);
    modes::sharing::remove_module(host_table);
  }
  runtimes::image_registrar_of(host_table, true)(version, host_table, type,
                                                 modes::image_to_unregister(image));
}

OMPMEM_EXPORT void GOMP_target_ext(int number, void (*region)(void*), size_t count,
                                   void** addresses, size_t* sizes, MapKind* kinds, unsigned flags,
                                   void** depend, void** arguments) {
  const ConstructScope construct_scope;
  const tracing::Construct traced(Construct::kTarget, OMPMEM_CALLER);
  if (tracing::is_on())
    trace_clauses(traced, {number, count, addresses, sizes, kinds}, (flags & kNowait) != 0);
  run_region(number, region, count, addresses, sizes, kinds, flags, depend, arguments);
  if (tracing::is_on()) trace_region(traced, number, (flags & kNowait) != 0);
}

OMPMEM_EXPORT void GOMP_target_data_ext(int number, size_t count, void** addresses, size_t* sizes,
                                        MapKind* kinds) {
  const ConstructScope construct_scope;
  const runtimes::Libgomp& runtime = runtimes::offloading();
  const tracing::Construct traced(Construct::kTargetData, OMPMEM_CALLER);
  const Clauses clauses{number, count, addresses, sizes, kinds};
  if (tracing::is_on()) trace_clauses(traced, clauses, false);
  begin_data_region(clauses, OMPMEM_CALLER);
  device::note_mapping_on(device_meant(number, Numbering::kConstruct));
  const Device device = prepare_device(number, count, addresses);
  if (!device) return runtime.target_data(number, count, addresses, sizes, kinds);
  Entries entries(device, Entries::Construct::kMapping, count, addresses, sizes, kinds);
  if (modes::sharing::applies_to(device.number())) keep_used_pointers(device, entries);
  require_host_values(entries.attachments);
  const DriverScope scope;
  runtime.target_data(number, count, entries.addresses, entries.sizes.begin(),
                      entries.kinds.begin());
  remember_attachments(device, entries.attachments);
}

OMPMEM_EXPORT void GOMP_target_end_data() {
  const ConstructScope construct_scope;
  const tracing::Construct traced(Construct::kTargetData, site_of_data_region());
  runtimes::offloading().target_end_data();
  end_data_region();
}

OMPMEM_EXPORT void GOMP_target_update_ext(int number, size_t count, void** addresses, size_t* sizes,
                                          MapKind* kinds, unsigned flags, void** depend) {
  const ConstructScope construct_scope;
  const runtimes::Libgomp& runtime = runtimes::offloading();
  const tracing::Construct traced(Construct::kUpdate, OMPMEM_CALLER);
  if (tracing::is_on())
    trace_clauses(traced, {number, count, addresses, sizes, kinds}, (flags & kNowait) != 0);
  const Device device = prepare_device(number, count, addresses);
  if (!device) return runtime.target_update(number, count, addresses, sizes, kinds, flags, depend);
  const Entries entries(device, Entries::Construct::kUpdate, count, addresses, sizes, kinds);
  const DriverScope scope(!depend);
  runtime.target_update(number, count, entries.addresses, entries.sizes.begin(), kinds,
                        flags_for(entries, flags), depend);
}

OMPMEM_EXPORT void GOMP_target_enter_exit_data(int number, size_t count, void** addresses,
                                               size_t* sizes, MapKind* kinds, unsigned flags,
                                               void** depend) {
  const ConstructScope construct_scope;
  const runtimes::Libgomp& runtime = runtimes::offloading();
  const tracing::Construct traced(flags & kExitData ? Construct::kExitData : Construct::kEnterData,
                                  OMPMEM_CALLER);
  if (tracing::is_on())
    trace_clauses(traced, {number, count, addresses, sizes, kinds}, (flags & kNowait) != 0);
  device::note_mapping_on(device_meant(number, Numbering::kConstruct));
  const Device device = prepare_device(number, count, addresses);
  if (!device)
    return runtime.target_enter_exit_data(number, count, addresses, sizes, kinds, flags, depend);
  const auto construct =
      flags & kExitData ? Entries::Construct::kExitData : Entries::Construct::kMapping;
  const Entries entries(device, construct, count, addresses, sizes, kinds);
  require_host_values(entries.attachments);
  // An attachment whose data is not mapped yet would be taken for one that has ended.
  if (entries.attachments.size() != 0) flags &= ~kNowait;
  const DriverScope scope(!depend);
  runtime.target_enter_exit_data(number, count, entries.addresses, entries.sizes.begin(),
                                 entries.kinds.begin(), flags_for(entries, flags), depend);
  remember_attachments(device, entries.attachments);
  end_attachments(device, entries.detached_slots);
}
