#include "libgomp/mapping/attachments.h"

#include <cstring>
#include <memory>

#include "libgomp/device/table.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/address_map.h"
#include "libgomp/support/list.h"
#include "libgomp/support/message.h"
#include "libgomp/support/mutex.h"

namespace ompmem::mapping {
namespace {

struct Record : Attachment {
  int device;
  unsigned lasting = 0;  // Times made by a data construct, and not detached.
  unsigned regions = 0;  // Running with `device_pointer` in the slot.
  char* device_pointer = nullptr;
  Record* same_slot = nullptr;  // The next, which is of another device.
  Links<Record> links{};
};

// A forked child has no devices and starts afresh, so the lock is not held across fork.
struct State {
  Mutex mutex{LockRank::kAttachments};
  AddressMap<Record*> by_slot;
  List<Record> by_device[device::kMostDevices];
};
constinit State state;

// A slot in a packed struct is not aligned.
char* read(void** slot) {
  char* value = nullptr;
  memcpy(&value, slot, sizeof value);
  return value;
}

void write(void** slot, char* value) { memcpy(slot, &value, sizeof value); }

template <class Test>
Record* find(void** slot, Test test) {
  Record* const* first = state.by_slot.find(slot);
  Record* it = first ? *first : nullptr;
  while (it && !test(*it)) it = it->same_slot;
  return it;
}

Record* record_of(void** slot, int device) {
  return find(slot, [=](const Record& it) { return it.device == device; });
}

bool holds_device_value(void** slot) {
  return find(slot, [](const Record& it) { return it.regions != 0; }) != nullptr;
}

Record* add(int device, const Attachment& attachment) {
  auto* const fresh = metadata::create<Record>(Record{attachment, device});
  require_memory(fresh != nullptr);
  if (Record** first = state.by_slot.find(attachment.slot))
    fresh->same_slot = std::exchange(*first, fresh);
  else
    require_memory(state.by_slot.insert(attachment.slot, fresh));
  state.by_device[device].push_back(fresh);
  return fresh;
}

void drop_if_ended(Record& ended) {
  if (ended.lasting != 0 || ended.regions != 0) return;
  Record** const first = state.by_slot.find(ended.slot);
  Record** link = first;
  while (*link != &ended) link = &(*link)->same_slot;
  *link = ended.same_slot;
  if (!*first) state.by_slot.erase(ended.slot);
  state.by_device[ended.device].remove(&ended);
  metadata::destroy(&ended);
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
  Record* it = record_of(attachment.slot, device);
  if (!it) it = add(device, attachment);
  it->lasting = lasting + (it->pointer == attachment.pointer ? it->lasting : 0);
  static_cast<Attachment&>(*it) = attachment;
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
  for (void** slot : slots) {
    Record* it = record_of(slot, device.number());
    if (!it || it->lasting == 0) continue;
    --it->lasting;
    drop_if_ended(*it);
  }
}

bool has_attachments(const device::usm_ranges::Device& device) {
  const Lock lock(state.mutex);
  return !state.by_device[device.number()].empty();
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
  const List<Record>& records = state.by_device[device.number()];
  ScopedBuffer<void*> data;
  for (const Record& it : records) require_memory(data.append(it.pointer + it.bias));
  translate(device.number(), data);

  void** conflict = nullptr;
  {
    const device::usm_ranges::Pin pin;
    void* const* translated = data.begin();
    for (Record* next = records.front(); next;) {
      Record& it = *std::exchange(next, records.next(next));
      char* const device_pointer = static_cast<char*>(*translated++) - it.bias;
      if (it.regions == 0) {
        const bool mapped = device_pointer != it.pointer && device.shares(it.slot);
        if (mapped && holds_device_value(it.slot)) conflict = it.slot;
        if (!mapped || read(it.slot) != it.pointer) {
          it.lasting = 0;
          drop_if_ended(it);
          continue;
        }
        write(it.slot, it.device_pointer = device_pointer);
      }
      ++it.regions;
      require_memory(slots_.append(it.slot));
    }
  }
  if (conflict) stop_at_conflict(conflict);
}

DeviceValues::~DeviceValues() {
  const Lock lock(state.mutex);
  const device::usm_ranges::Pin pin;
  for (void** slot : slots_) {
    Record& it = *record_of(slot, device_.number());
    // The holder may have been freed meanwhile, or given another value.
    if (--it.regions == 0 && device_.shares(slot) && read(slot) == it.device_pointer)
      write(slot, it.pointer);
    drop_if_ended(it);
  }
}

void forget_attachments_in_child() { std::construct_at(&state); }

}  // namespace ompmem::mapping
