#include "libgomp/support/site_text.h"

#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <cstdio>

namespace ompmem {

SiteText::SiteText(const void* return_address) {
  // The address after the call may belong to the next line.
  const char* call = static_cast<const char*>(return_address) - 1;
  Dl_info place{};
  void* map = nullptr;
  if (!dladdr1(call, &place, &map, RTLD_DL_LINKMAP)) {
    snprintf(text_, sizeof text_, "%p", static_cast<const void*>(call));
    return;
  }
  const size_t offset = reinterpret_cast<uintptr_t>(call) - static_cast<link_map*>(map)->l_addr;
  if (place.dli_sname)
    snprintf(text_, sizeof text_, "%.80s+%#tx (%s+%#zx)", place.dli_sname,
             call - static_cast<const char*>(place.dli_saddr), place.dli_fname, offset);
  else
    snprintf(text_, sizeof text_, "%s+%#zx", place.dli_fname, offset);
}

}  // namespace ompmem
