// The lines of OMPMEM_STATS that follow its table: the figures of copies, and advice.
#pragma once

#include <cstdint>

#include "libgomp/support/buffer.h"

namespace ompmem::tracing::findings {

struct Figures {
  uint64_t copied, copied_pinned, copied_small;
  uint64_t peak_of_maps;
  uint64_t regions_on_host, site_on_host;
  bool has_unseen_copies;
};

// Appends whole lines. It resolves names, so it is only for the exit.
void describe(const Figures& figures, Buffer<char>& lines);

}  // namespace ompmem::tracing::findings
