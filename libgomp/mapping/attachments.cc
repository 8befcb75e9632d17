#include "libgomp/mapping/attachments.h"

#include <cstring>
#include <memory>

#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"

namespace ompmem::mapping {
namespace {

struct Record : Attachment {
  int device;
  unsigned lasting;  // Times made by a data construct, and not detached.
  unsigned regions;  // Running with `device_pointer` in the slot.
  char* device_pointer;
};

// A forked child has no devices and starts afresh, so the lock is not held across fork.
struct State {
  Mutex mutex{LockRank::kAttachments};
  Buffer<Record> records;  // By slot, then device.
};
constinit State state;

// A slot in a packed struct is not aligned.
char* read(void** slot) {
  char* value = nullptr;
  memcpy(&value, slot, sizeof value);
  return value;
}

void write(void** slot, char* value) { memcpy(slot, &value, sizeof value); }

std::span<Record> records_of(void** slot) {
  return {std::ranges::lower_bound(state.records, slot, {}, &Record::slot),
          std::ranges::upper_bound(state.records, slot, {}, &Record::slot)};
}

bool holds_device_value(void** slot) {
  return std::ranges::any_of(records_of(slot), &Record::regions);
}

[[noreturn]] void stop_at_conflict(void** slot) {
  state.mutex.unlock();  // Exit handlers may run target regions.
  exit_with(
      "two target constructs at once use the pointer at %p, which lies in "
      "unified shared memory but points outside it; put its data in unified shared memory too",
      static_cast<void*>(slot));
}

void record(int device, const Attachment& attachment, unsigned lasting) {
  if (holds_device_value(attachment.slot)) stop_at_conflict(attachment.slot);
  const std::span<Record> same_slot = records_of(attachment.slot);
  if (const auto known = std::ranges::find(same_slot, device, &Record::device);
      known != same_slot.end()) {
    if (known->pointer == attachment.pointer) lasting += known->lasting;
    *known = {attachment, device, lasting, 0, nullptr};
    return;
  }
  const Record fresh{attachment, device, lasting, 0, nullptr};
  require_memory(state.records.insert(same_slot.data() - state.records.begin(), {&fresh, 1}));
}

// Replaces each address with the device's, and leaves it where nothing is mapped.
void translate(int device, Buffer<void*>& addresses) {
  ScopedBuffer<size_t> sizes;
  ScopedBuffer<MapKind> kinds;
  while (kinds.size() < addresses.size())
    require_memory(sizes.append(0) && kinds.append(kUseDevicePtrIfPresent));
  const runtimes::Libgomp& runtime = *runtimes::libgomp();
  runtime.target_data(device, addresses.size(), addresses.begin(), sizes.begin(), kinds.begin());
  runtime.target_end_data();
}

void drop_ended_records() {
  state.records.erase_if([](const Record& it) { return it.lasting == 0 && it.regions == 0; });
}

}  // namespace

void remember_attachments(const device::usm_ranges::Device& device,
                          std::span<const Attachment> attachments) {
  if (attachments.empty()) return;
  const Lock lock(state.mutex);
  for (const Attachment& attachment : attachments) record(device.number(), attachment, 1);
}

void end_attachments(const device::usm_ranges::Device& device, std::span<void** const> slots) {
  if (slots.empty()) return;
  const Lock lock(state.mutex);
  for (void** slot : slots)
    for (Record& it : records_of(slot))
      if (it.device == device.number() && it.lasting != 0) --it.lasting;
  drop_ended_records();
}

bool has_attachments(const device::usm_ranges::Device& device) {
  const Lock lock(state.mutex);
  return std::ranges::find(state.records, device.number(), &Record::device) != state.records.end();
}

void require_host_values(std::span<const Attachment> attachments) {
  const Lock lock(state.mutex);
  for (const Attachment& attachment : attachments)
    if (holds_device_value(attachment.slot)) stop_at_conflict(attachment.slot);
}

DeviceValues::DeviceValues(const device::usm_ranges::Device& device,
                           std::span<const Attachment> own)
    : device_(device) {
  const Lock lock(state.mutex);
  for (const Attachment& attachment : own) record(device.number(), attachment, 0);
  ScopedBuffer<void*> data;
  for (const Record& it : state.records)
    if (it.device == device.number()) require_memory(data.append(it.pointer + it.bias));
  translate(device.number(), data);

  void** conflict = nullptr;
  {
    const device::usm_ranges::Pin pin;
    void* const* translated = data.begin();
    for (Record& it : state.records) {
      if (it.device != device.number()) continue;
      char* const device_pointer = static_cast<char*>(*translated++) - it.bias;
      if (it.regions == 0) {
        const bool mapped = device_pointer != it.pointer && device.shares(it.slot);
        if (mapped && holds_device_value(it.slot)) conflict = it.slot;
        if (!mapped || read(it.slot) != it.pointer) {
          it.lasting = 0;
          continue;
        }
        write(it.slot, it.device_pointer = device_pointer);
      }
      ++it.regions;
      require_memory(slots_.append(it.slot));
    }
  }
  if (conflict) stop_at_conflict(conflict);
  drop_ended_records();
}

DeviceValues::~DeviceValues() {
  const Lock lock(state.mutex);
  const device::usm_ranges::Pin pin;
  for (void** slot : slots_) {
    Record& it = *std::ranges::find(records_of(slot), device_.number(), &Record::device);
    // The holder may have been freed meanwhile, or given another value.
    if (--it.regions == 0 && device_.shares(slot) && read(slot) == it.device_pointer)
      write(slot, it.pointer);
  }
  drop_ended_records();
}

void forget_attachments_in_child() { std::construct_at(&state); }

}  // namespace ompmem::mapping
