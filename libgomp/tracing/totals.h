// The figures of OMPMEM_STATS.
#pragma once

#include <cstddef>

#include "libgomp/tracing/format.h"

namespace ompmem::tracing::totals {

// An allocation, a free, a refusal, a copy, its array, or a notice.
void count_block(const format::Record& record);
void undo_free(const format::Record& record);

// Chunks and pins.
void count_call(const format::Record& record);

void note_activity();

// Keeps what is live and forgets what happened. Returns the bytes of the chunks that the child
// has, which are all pageable now.
size_t start_in_child();

// Prints nothing if there has been no activity.
void print();

}  // namespace ompmem::tracing::totals
