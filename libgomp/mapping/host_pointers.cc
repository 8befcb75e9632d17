#include "libgomp/mapping/host_pointers.h"

#include <cstdio>
#include <cstring>

#include "libgomp/device/table.h"
#include "libgomp/heaps/locate.h"
#include "libgomp/modes/requirement.h"
#include "libgomp/modes/sharing.h"
#include "libgomp/os/mapping.h"
#include "libgomp/pointers/query.h"
#include "libgomp/runtimes/runtimes.h"
#include "libgomp/support/last_error.h"
#include "libgomp/support/message.h"
#include "libgomp/support/settings.h"
#include "libgomp/support/shelter.h"
#include "libgomp/support/site_text.h"
#include "libgomp/support/text.h"
#include "libgomp/tracing/constructs.h"

namespace ompmem::mapping {
namespace {

using device::usm_ranges::Device;
using modes::Requirement;

// libgomp's routine also finds an object that ends at the address, which a construct does not.
bool is_present(const Device& device, const char* address) {
  const auto ask = runtimes::libgomp()->target_is_present;
  return ask(address, device.number()) != 0 && ask(address + 1, device.number()) != 0;
}

bool lies_in(const Entries& entries, size_t i, const void* address) {
  return address_of(address) - address_of(entries.addresses[i]) < entries.sizes[i];
}

// Whether the construct maps that byte. An iterator might.
bool is_in_entry(const Entries& entries, const void* address) {
  for (size_t i = 0; i < entries.count; ++i)
    if (const MapKind kind = entries.kinds[i], data = kind_of(kind);
        (moves_data(kind) || data == kForcePresent || data == kToPointerSet) &&
        (entries.sizes[i] == kIteratorSize || lies_in(entries, i, address)))
      return true;
  return false;
}

const char* pointee_of(const Entries& entries, size_t slot) {
  const char* pointer = nullptr;
  if (entries.addresses[slot]) memcpy(&pointer, entries.addresses[slot], sizeof pointer);
  return pointer ? pointer + entries.sizes[slot] : nullptr;
}

// A pointer may stand just behind its array.
bool is_reached(const Device& device, const char* pointer, bool& has_failed) {
  return modes::sharing::reaches(device.number(), pointer, has_failed) ||
         (!has_failed && modes::sharing::reaches(device.number(), pointer - 1, has_failed));
}

// Whether another entry needs this one to be mapped.
bool is_relied_on(const Entries& entries, size_t i) {
  for (size_t other = 0; other < entries.count; ++other) {
    const Role role = role_of(entries.kinds[other]);
    if (other == i || role == Role::kValue || kind_of(entries.kinds[other]) == kZeroLengthSection)
      continue;
    if (entries.sizes[other] == kIteratorSize || lies_in(entries, i, entries.addresses[other]) ||
        (role == Role::kAttach && lies_in(entries, i, pointee_of(entries, other))))
      return true;
  }
  return false;
}

// Programs with the requirement expect the host to see whatever a region writes, in spite of `to`
// and through stored pointers. Scalars keep their copies, as a reduction over the bus would be
// slow.
void spare_copies(const Device& device, Entries& entries) {
  for (size_t i = 0; i < entries.count; ++i) {
    const uint8_t kind = kind_of(entries.kinds[i]);
    const size_t size = entries.sizes[i];
    if (kind == kStruct || kind == kUnorderedStruct) i += size;  // Its members stay together.
    if (!moves_data(kind) || kind >= kAlwaysPresentTo || size <= sizeof(double) ||
        size == kIteratorSize)
      continue;
    const char* const first = static_cast<char*>(entries.addresses[i]);
    const auto is_shared = [&](const char* byte) {
      bool has_failed = false;
      return !is_present(device, byte) &&
             modes::sharing::reaches(device.number(), byte, has_failed);
    };
    if (!is_relied_on(entries, i) && is_shared(first) && is_shared(first + size - 1))
      entries.make_harmless(i);
  }
}

// A region that needs none of that must not suffer for it.
void share_surroundings(const Device& device, const void* region) {
  static constinit std::atomic<bool> has_failed{false};
  if (!has_failed && !modes::sharing::share_surroundings(device.number(), region) &&
      !has_failed.exchange(true))
    report_notice("a region may fault on a stored pointer to the stack or to static data: %s",
                  last_error_text());
}

// A pointer that is not in use may hold anything.
bool leads_to_memory(const char* pointer) {
  const KeepErrno keep;
  return os::is_mapped(const_cast<char*>(pointer) - address_of(pointer) % system_page_size(), 1);
}

class Problem {
 public:
  Problem() { text_[0] = '\0'; }
  explicit operator bool() const { return text_[0] != '\0'; }
  const char* c_str() const { return text_; }

  void note_failure() {
    snprintf(text_, sizeof text_, "needs the stack or static data on the GPU, but %s",
             last_error_text());
  }

  void note_pointer(const void* pointer) {
    if (heaps::locate(pointer).pool) {
      snprintf(text_, sizeof text_,
               "is handed %p, which the GPU cannot reach: it points into ordinary memory from an "
               "allocator; "
               "take it from ompx_unified_shared_mem_alloc, or map it with its length",
               pointer);
      return;
    }
    constexpr char kLibraries[] = "name its library in OMPMEM_USM_LIBRARIES, or ";
    const auto name = sheltered([=] { return os::MappingName(pointer); });
    const bool is_file = name.c_str()[0] == '/';
    snprintf(text_, sizeof text_,
             "is handed %p, which the GPU cannot reach: it points into %s%s; %smap it with its "
             "length, or make it firstprivate if the region does not follow it",
             pointer,
             is_file ? "a mapping of "
             : strcmp(name.c_str(), "[heap]") == 0
                 ? "memory from a library's malloc"
                 : "memory from a library's malloc, from mmap or of another thread",
             is_file ? name.c_str() : "", is_file ? "" : kLibraries);
  }

 private:
  char text_[640];
};

// The host gives the same result only if the device has nothing that differs from the host's.
bool can_run_on_host(const Device& device, const Entries& entries) {
  if (device::table[device.number()].blocks != 0 || modes::has_device_variables() ||
      same_word(environment("OMP_TARGET_OFFLOAD"), "mandatory"))
    return false;
  return std::none_of(entries.addresses, entries.addresses + entries.count, [](const void* word) {
    return pointers::kind_of(word) == OMPMEM_KIND_DEVICE;
  });
}

bool is_first_report(const void* region) {
  static constinit std::atomic<const void*> reported[64] = {};
  for (std::atomic<const void*>& place : reported)
    if (const void* known = nullptr;
        place.compare_exchange_strong(known, region) || known == region)
      return known != region;
  return false;
}

}  // namespace

bool keep_host_pointers(const Device& device, Entries& entries, const void* region) {
  const Requirement requirement = modes::requirement();
  Problem problem;
  if (requirement == Requirement::kPresent) {
    share_surroundings(device, region);
    spare_copies(device, entries);
  }
  for (size_t i = 0; i < entries.count; ++i) {
    const uint8_t kind = kind_of(entries.kinds[i]);
    const bool is_slot = kind == kAttachZeroLengthSection;  // Its holder has the host's value.
    const char* pointer = static_cast<char*>(entries.addresses[i]);
    if (!pointer || entries.sizes[i] == kIteratorSize || !(is_slot || kind == kZeroLengthSection))
      continue;
    if (is_slot && (!(pointer = pointee_of(entries, i)) || device.shares(pointer))) continue;
    if (is_present(device, pointer)) continue;
    if (is_in_entry(entries, pointer)) {
      entries.must_be_mapped_first |= !is_slot;
      continue;
    }
    if (bool has_failed = false; is_reached(device, pointer, has_failed)) {
      entries.make_harmless(i);
    } else if (has_failed) {
      problem.note_failure();
    } else if (!problem && leads_to_memory(pointer) && !is_in_entry(entries, pointer - 1) &&
               !is_present(device, pointer - 1)) {
      problem.note_pointer(pointer);
    }
  }
  // Without code for the device, the host runs the region anyway.
  if (!problem || !runtimes::libgomp()->target_is_present(region, device.number())) return true;
  const bool goes_to_host = requirement != Requirement::kAbsent && can_run_on_host(device, entries);
  if (requirement == Requirement::kPresent && !goes_to_host)
    exit_with("the target region at %s %s", SiteText(tracing::Construct::current_site()).c_str(),
              problem.c_str());
  if (is_first_report(region))
    report_notice("the target region at %s %s%s",
                  SiteText(tracing::Construct::current_site()).c_str(),
                  goes_to_host ? "runs on the host, since it " : "", problem.c_str());
  return !goes_to_host;
}

void keep_used_pointers(const Device& device, Entries& entries) {
  for (size_t i = 0; i < entries.count; ++i) {
    const uint8_t kind = kind_of(entries.kinds[i]);
    const char* const pointer = static_cast<char*>(entries.addresses[i]);
    bool has_failed = false;
    if ((kind == kUseDevicePtr || kind == kUseDevicePtrIfPresent) && pointer &&
        !is_in_entry(entries, pointer) && !is_present(device, pointer) &&
        is_reached(device, pointer, has_failed))
      entries.make_harmless(i);
  }
}

}  // namespace ompmem::mapping
