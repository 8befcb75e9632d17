#include "libgomp/mapping/entries.h"

#include <cstring>

#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/bits.h"
#include "libgomp/support/message.h"

namespace ompmem::mapping {
namespace {

void report_unknown(MapKind kind, const void* address) {
  static constinit std::atomic<bool> has_reported[256] = {};
  if (has_reported[kind_of(kind)].exchange(true)) return;
  report_error(
      "map kind %#x is unknown to this ompmem, so the unified shared memory at %p may be copied "
      "and "
      "overwritten; leave it out of that clause, or use a newer ompmem",
      kind_of(kind), address);
}

}  // namespace

Entries::Entries(const device::usm_ranges::Device& device, Construct construct, size_t count,
                 void** addresses, const size_t* given_sizes, const MapKind* given_kinds)
    : count(count), addresses(addresses), device_(device), construct_(construct) {
  require_memory(sizes.append({given_sizes, count}) && kinds.append({given_kinds, count}));
  // Under an older libgomp that size is a pointer's bias of -1.
  const auto is_iterator = [&](size_t i) {
    return given_sizes[i] == kIteratorSize && runtimes::libgomp()->has_iterators();
  };
  size_t table_words = 0;
  for (size_t i = 0; i < count; ++i)
    if (is_iterator(i)) table_words += 1 + 2 * *static_cast<const uintptr_t*>(addresses[i]);
  if (table_words != 0) {
    require_memory(own_addresses_.append({addresses, count}) && tables_.reserve(table_words));
    this->addresses = own_addresses_.begin();
  }

  for (size_t i = 0; i < count; ++i) {
    // This gives a private descriptor its private data. The slot is in the compiler's array of
    // addresses, which is USM where it comes from malloc.
    const bool is_in_array =
        address_of(addresses[i]) - address_of(addresses) < count * sizeof(void*);
    if (is_in_array && kind_of(kinds[i]) == kAttach) continue;
    if (is_iterator(i) ? take_elements(i) : take(kinds[i], addresses[i], sizes[i]))
      make_harmless(i);
  }
}

// Whether libgomp must be kept from the item, because it lies in USM.
bool Entries::take(MapKind kind, void* address, size_t size) {
  const Role role = role_of(kind);
  if (role == Role::kValue || !device_.shares(address)) return false;
  if (role == Role::kUnknown) report_unknown(kind, address);
  if (role == Role::kAttach && construct_ == Construct::kMapping) {
    char* pointer = nullptr;
    memcpy(&pointer, address, sizeof pointer);
    if (pointer && !device_.shares(pointer + size))
      require_memory(attachments.append({static_cast<void**>(address), pointer, size}));
  }
  if (role == Role::kDetach) require_memory(detached_slots.append(static_cast<void**>(address)));
  return role != Role::kUnknown;
}

// Gives an iterator a table of the elements that are left, or returns true if none is. A table is a
// count and then each element's address and size, and the kernel gets the first address.
bool Entries::take_elements(size_t i) {
  const auto* const given = static_cast<const uintptr_t*>(addresses[i]);
  if (given[0] == 0) return false;
  uintptr_t* const table = tables_.end();
  require_memory(tables_.append(0));
  for (const uintptr_t* element = given + 1; element != given + 1 + 2 * given[0]; element += 2) {
    if (take(kinds[i], reinterpret_cast<void*>(element[0]), element[1])) continue;
    require_memory(tables_.append({element, 2}));
    ++table[0];
  }
  if (table[0] == given[0]) return false;
  addresses[i] = table[0] == 0 ? reinterpret_cast<void*>(given[1]) : table;
  can_be_deferred = can_be_deferred && table[0] == 0;
  return table[0] == 0;
}

// An integer goes to the kernel as it is, an update skips what is empty, and an associated range is
// never released.
void Entries::make_harmless(size_t i) {
  sizes[i] = 0;
  if (construct_ == Construct::kUpdate) return;
  kinds[i] = with_kind(kinds[i], construct_ == Construct::kExitData ? kRelease : kFirstprivateInt);
}

void require_memory(bool obtained) {
  if (!obtained) exit_with("out of memory while preparing a target construct");
}

}  // namespace ompmem::mapping
