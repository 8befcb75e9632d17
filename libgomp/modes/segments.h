// The parts of a loaded object, as a driver can pin them.
#pragma once

#include <link.h>

#include <span>

#include "libgomp/pins/interval.h"

namespace ompmem::modes {

enum class Segment { kCode, kConstants, kVariables };

// Calls `visit(range, segment)`. What the loader has sealed counts as constants.
template <class Visit>
void for_each_segment(const dl_phdr_info& object, Visit visit) {
  const std::span headers(object.dlpi_phdr, object.dlpi_phnum);
  const auto range_of = [&](const ElfW(Phdr) & it) {
    return pins::Interval{object.dlpi_addr + it.p_vaddr,
                          object.dlpi_addr + it.p_vaddr + it.p_memsz};
  };
  for (const ElfW(Phdr) & header : headers) {
    if (header.p_type != PT_LOAD) continue;
    pins::Interval rest = range_of(header);
    for (const ElfW(Phdr) & sealed : headers) {
      if (sealed.p_type != PT_GNU_RELRO || !rest.overlaps(range_of(sealed))) continue;
      const pins::Interval front{rest.begin,
                                 std::min(rest.end, range_of(sealed).whole_pages().end)};
      if (!front.empty()) visit(front, Segment::kConstants), rest.begin = front.end;
    }
    if (!rest.empty())
      visit(rest, header.p_flags & PF_W   ? Segment::kVariables
                  : header.p_flags & PF_X ? Segment::kCode
                                          : Segment::kConstants);
  }
}

}  // namespace ompmem::modes
