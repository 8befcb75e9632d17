#include "libgomp/modes/static_data.h"

#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/modes/segments.h"
#include "libgomp/support/buffer.h"
#include "libgomp/support/imports.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/shared_object.h"

namespace ompmem::modes::static_data {
namespace {

using pins::Interval;

void for_each_of_module(const void* address, void (*act)(char*, size_t)) {
  if (!pins_copies()) return;
  for_each_segment(object_at(address), [=](Interval range, Segment segment) {
    if (segment == Segment::kVariables) act(range.base(), range.size());
  });
}

}  // namespace

// The executable comes first, and every library after one that needs it.
void add_lasting_objects() {
  struct Walk {
    ScopedBuffer<const char*> needed;
    bool is_first = true;
  } walk;
  const auto visit = [](dl_phdr_info* object, size_t, void* data) {
    Walk& it = *static_cast<Walk*>(data);
    const auto is_object = [&](const char* name) {
      return file_name(name) == file_name(object->dlpi_name);
    };
    if (!std::exchange(it.is_first, false) && std::ranges::none_of(it.needed, is_object)) return 0;
    Imports(*object).for_each_needed([&](const char* name) { (void)it.needed.append(name); });
    for_each_segment(*object, [](Interval range, Segment segment) {
      if (segment == Segment::kVariables) pinnable::add_static(range.base(), range.size());
    });
    return 0;
  };
  walk_loaded_objects(visit, &walk);
}

void add_module(const void* address) { for_each_of_module(address, pinnable::add_static); }

void remove_module(const void* address) { for_each_of_module(address, pinnable::remove_static); }

}  // namespace ompmem::modes::static_data
