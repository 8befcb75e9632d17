#include "libgomp/mapping/copies.h"

#include "libgomp/mapping/device_numbers.h"
#include "libgomp/mapping/entries.h"
#include "libgomp/pointers/query.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/driver_scope.h"

namespace ompmem::mapping {
namespace {

using presence::State;

MemoryKind kind_at(const void* address) {
  ompmem_pointer_info info;
  return pointers::describe(address, info) ? MemoryKind{} : MemoryKind::of(info.kind);
}

// With a region that has no code for the device, libgomp falls back to the host.
bool is_on_device(const void* address, int device) {
  const DriverScope scope;
  return runtimes::offloading().target_is_present(address, device) != 0;
}

}  // namespace

// One execution of a construct.
class Copies::Execution {
 public:
  explicit Execution(const Clauses& clauses)
      : construct_(clauses.construct), caller_(clauses.caller), is_deferred_(clauses.is_deferred) {
    const device::usm_ranges::Device device(device_meant(clauses.device, Numbering::kConstruct));
    if (!device ||
        (clauses.region && !is_on_device(reinterpret_cast<void*>(clauses.region), device.number())))
      return;
    for (size_t i = 0; i < clauses.count; ++i) {
      const Transfer transfer = transfer_of(clauses.kinds[i]);
      if (!transfer.is_data || !clauses.addresses[i] || clauses.sizes[i] == kIteratorSize) continue;
      const presence::Item item{device.number(), clauses.addresses[i],
                                transfer.is_empty ? 0 : clauses.sizes[i]};
      const bool is_usm = !transfer.is_private && device.shares(item.address);
      const State state = presence::state_of(item);
      const bool is_resident =
          state == State::kUnknown && !is_usm && is_on_device(item.address, item.device);
      require_memory(
          entries_.append({item, transfer, is_usm, is_resident, state == State::kPresent}));
    }
  }

  void enter() {
    if (construct_ == Construct::kExitData) return;
    const presence::Step step = presence::next_step();
    for (const Entry& entry : entries_) {
      const Transfer& transfer = entry.transfer;
      const bool copies = construct_ == Construct::kUpdate ? entry.is_there()
                          : transfer.is_private            ? true
                          : entry.is_resident
                              ? transfer.always
                              : presence::retain(entry.item, step) || transfer.always;
      if (copies && transfer.to) tell(entry, 0);
    }
  }

  void leave() {
    if (construct_ == Construct::kEnterData) return;
    const presence::Step step = presence::next_step();
    told_any_ = false;
    for (const Entry& entry : entries_) {
      const Transfer& transfer = entry.transfer;
      if (transfer.is_private) continue;
      const bool is_update = construct_ == Construct::kUpdate;
      const bool is_last =
          !is_update && !entry.is_resident && presence::release(entry.item, step, transfer.deletes);
      const bool is_there = entry.is_there() || (!is_update && construct_ != Construct::kExitData);
      if (transfer.from && (is_last || ((is_update || transfer.always) && is_there)))
        tell(entry, tracing::format::kFromDevice);
    }
    if (is_deferred_) return;
    for (const Entry& entry : entries_) presence::settle(entry.item);
  }

  Execution* enclosing = nullptr;

 private:
  struct Entry {
    presence::Item item;
    Transfer transfer;
    bool is_usm;
    bool is_resident;  // On the device without any construct, and so beyond counting.
    bool was_mapped;

    bool is_there() const { return is_usm || is_resident || was_mapped; }
  };

  void tell(const Entry& entry, uint8_t flags) {
    const presence::Item& item = entry.item;
    if (item.size == 0) return;
    if (entry.is_usm) flags |= tracing::format::kNotCopied;
    if (!std::exchange(told_any_, true)) flags |= tracing::format::kFirstCopy;
    const MemoryKind kind = entry.is_usm ? MemoryKind{Space::kUnified} : kind_at(item.address);
    tracing::copied({kind, item.address, item.size}, item.device, construct_, flags, caller_);
  }

  Construct construct_;
  const void* caller_;
  bool is_deferred_;
  bool told_any_ = false;
  ScopedBuffer<Entry> entries_;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Copies::Execution* Copies::data_regions_ =
    nullptr;

void Copies::begin(const Clauses& clauses) {
  tracing::note_activity();
  if (!tracing::wants(tracing::kFile)) return;
  auto* execution = metadata::create<Execution>(clauses);
  require_memory(execution != nullptr);
  execution->enter();
  if (clauses.construct == Construct::kTargetData)
    execution->enclosing = std::exchange(data_regions_, execution);
  else
    open_ = execution;
}

void Copies::end(Execution* execution) {
  execution->leave();
  metadata::destroy(execution);
}

void Copies::end_data_region() {
  if (data_regions_) end(std::exchange(data_regions_, data_regions_->enclosing));
}

void note_memcpy(const void* to, int to_device, const void* from, int from_device, size_t size,
                 const void* caller) {
  tracing::note_activity();
  to_device = device_meant(to_device, Numbering::kRoutine);
  from_device = device_meant(from_device, Numbering::kRoutine);
  const bool to_host = !device::usm_ranges::Device(to_device);
  const bool from_host = !device::usm_ranges::Device(from_device);
  if (!tracing::wants(tracing::kFile) || to_host == from_host || size == 0) return;
  const void* host_side = to_host ? to : from;
  tracing::copied(
      {kind_at(host_side), host_side, size}, to_host ? from_device : to_device, Construct::kMemcpy,
      tracing::format::kFirstCopy | (to_host ? tracing::format::kFromDevice : 0), caller);
}

}  // namespace ompmem::mapping
