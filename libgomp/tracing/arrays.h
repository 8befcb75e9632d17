// For OMPMEM_STATS: which arrays the pageable copies that would gain from pinning were of.
#pragma once

#include "libgomp/support/buffer.h"
#include "libgomp/tracing/advice.h"

namespace ompmem::tracing::arrays {

// Takes any record, on any thread. It never calls malloc.
void count(const format::Record& record);

void start_in_child();

// What one construct copied of one array, for one reason.
struct Key {
  advice::Holder holder;
  format::Construct construct;
  format::Obstacle obstacle;
  uint64_t origin;  // The allocating call site, the address of static data, or 0.
  uint64_t site;

  bool operator==(const Key&) const = default;
};

struct Copied {
  Key key;
  uint64_t bytes;
};

// A key may come more than once. False if some copies are left out, for lack of room.
bool list(Buffer<Copied>& all);

}  // namespace ompmem::tracing::arrays
