#include "libgomp/tracing/arrays.h"

#include <atomic>

#include "libgomp/support/address_index.h"

namespace ompmem::tracing::arrays {
namespace {

using advice::Holder;
using format::Record;
using format::Type;

// The thread that claims a slot writes its key, once. No other waits for that: it takes the next.
struct Slot {
  enum State : uint8_t { kFree, kClaimed, kReady };
  std::atomic<State> state;
  Key key;
  std::atomic<uint64_t> bytes;
};
constexpr unsigned kSlotBits = 10;
constexpr size_t kSlots = 1 << kSlotBits;

constinit std::atomic<Slot*> table{nullptr};  // Made by the first copy that needs it.
constinit std::atomic<bool> is_incomplete{false};

// Our pageable blocks that can hold such a copy. An entry's owner is the allocating call site.
constinit AddressIndex own_blocks;

[[gnu::tls_model("initial-exec")]] constinit thread_local Record announced{};

Slot* slots() {
  Slot* known = table;
  if (known) return known;
  Slot* made = metadata::create_zeroed<Slot>(kSlots);
  if (table.compare_exchange_strong(known, made)) return made;
  metadata::destroy(made, kSlots);
  return known;
}

void add(const Key& key, uint64_t bytes) {
  Slot* all = slots();
  const size_t home = (key.origin * 31 + key.site) * 0x9e3779b97f4a7c15 >> (64 - kSlotBits);
  for (size_t step = 0; all && step < kSlots; ++step) {
    Slot& slot = all[(home + step) % kSlots];
    Slot::State state = slot.state;
    if (state == Slot::kFree && slot.state.compare_exchange_strong(state, Slot::kClaimed)) {
      slot.key = key;
      slot.state = state = Slot::kReady;
    }
    if (state != Slot::kReady || slot.key != key) continue;
    slot.bytes += bytes;
    return;
  }
  is_incomplete = true;
}

void count_copy(const Record& copy) {
  const Record array = std::exchange(announced, {});
  if (!advice::would_gain(copy)) return;
  Key key{Holder::kUnknown, format::Construct{copy.detail}, advice::obstacle_of(copy), 0,
          copy.value};
  if (array.type == Type::kArray && advice::announces(array, copy)) {
    key.holder = advice::holder_of(array);
    if (key.holder == Holder::kMalloc) key.origin = array.value;
    if (key.holder == Holder::kStatic) key.origin = array.address;
  } else if (const auto block = own_blocks.find(reinterpret_cast<void*>(copy.address))) {
    key.holder = Holder::kOwnBlock;
    key.origin = reinterpret_cast<uintptr_t>(block.owner);
  }
  add(key, copy.size);
}

// Without memory for its entry, a block only goes unnamed.
void follow_block(const Record& block) {
  if (block.kind != format::Kind::kPageable || block.size < advice::kLeastCopy) return;
  char* begin = reinterpret_cast<char*>(block.address);
  if (block.type == Type::kAllocate) {
    if (auto* entry = metadata::create<AddressIndex::Entry>(
            AddressIndex::Entry{begin, begin + block.size, reinterpret_cast<void*>(block.value)}))
      own_blocks.insert(*entry);
    return;
  }
  const AddressIndex::Found found = own_blocks.find(begin);
  if (!found.original || found.begin != begin) return;
  own_blocks.erase(*found.original);
  metadata::destroy(found.original);
}

}  // namespace

void count(const Record& record) {
  if (record.type == Type::kAllocate || record.type == Type::kFree) follow_block(record);
  if (record.type == Type::kArray) announced = record;
  if (record.type == Type::kCopy) count_copy(record);
}

void start_in_child() {
  metadata::destroy(table.exchange(nullptr), kSlots);
  is_incomplete = false;
}

bool list(Buffer<Copied>& all) {
  const Slot* known = table;
  for (const Slot& slot : std::span(known, known ? kSlots : 0))
    if (slot.state == Slot::kReady && !all.append({slot.key, slot.bytes})) return false;
  return !is_incomplete;
}

}  // namespace ompmem::tracing::arrays
