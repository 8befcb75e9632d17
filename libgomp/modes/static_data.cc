#include "libgomp/modes/static_data.h"

#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/pins/interval.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/imports.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/shared_object.h"

namespace ompmem::modes::static_data {
namespace {

using pins::Interval;

// Those of the objects that `wants` takes. The part that the loader seals cannot be registered.
template <class Wants>
void find_data(Wants wants, Buffer<Interval>& found) {
  auto visit = [&](const dl_phdr_info& object) {
    const std::span segments(object.dlpi_phdr, object.dlpi_phnum);
    const auto interval_of = [&](const ElfW(Phdr) & it) {
      return Interval{object.dlpi_addr + it.p_vaddr, object.dlpi_addr + it.p_vaddr + it.p_memsz};
    };
    if (!wants(object, [&](const void* address) {
          return std::ranges::any_of(segments, [&](const ElfW(Phdr) & it) {
            return it.p_type == PT_LOAD && interval_of(it).holds(address_of(address));
          });
        }))
      return;
    for (const ElfW(Phdr) & segment : segments) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
      Interval data = interval_of(segment);
      for (const ElfW(Phdr) & sealed : segments)
        if (sealed.p_type == PT_GNU_RELRO && data.overlaps(interval_of(sealed)))
          data.begin = interval_of(sealed).end;
      if (!data.empty()) (void)found.append(data);
    }
  };
  walk_loaded_objects([](dl_phdr_info* object, size_t,
                         void* it) { return (*static_cast<decltype(visit)*>(it))(*object), 0; },
                      &visit);
}

void for_each_of_module(const void* address, void (*act)(char*, size_t)) {
  if (!pins_copies()) return;
  ScopedBuffer<Interval> found;
  find_data([=](const dl_phdr_info&, auto holds) { return holds(address); }, found);
  for (const Interval data : found) act(data.base(), data.size());
}

}  // namespace

// The executable comes first, and every library after one that needs it.
void add_lasting_objects() {
  ScopedBuffer<const char*> needed;
  ScopedBuffer<Interval> found;
  bool is_first = true;
  const auto is_lasting = [&](const dl_phdr_info& object, auto) {
    const auto is_it = [&](const char* name) {
      return file_name(name) == file_name(object.dlpi_name);
    };
    if (!std::exchange(is_first, false) && std::ranges::none_of(needed, is_it)) return false;
    Imports(object).for_each_needed([&](const char* name) { (void)needed.append(name); });
    return true;
  };
  find_data(is_lasting, found);
  for (const Interval data : found) pinnable::add_static(data.base(), data.size());
}

void add_module(const void* address) { for_each_of_module(address, pinnable::add_static); }

void remove_module(const void* address) { for_each_of_module(address, pinnable::remove_static); }

}  // namespace ompmem::modes::static_data
