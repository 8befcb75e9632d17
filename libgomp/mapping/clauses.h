// What the trace and the pinned mode need of a construct. It changes nothing that libgomp does.
#pragma once

#include "libgomp/mapping/map_kinds.h"
#include "libgomp/tracing/constructs.h"

namespace ompmem::mapping {

struct Clauses {
  int device;  // As the compiler passes it.
  size_t count;
  void* const* addresses;
  const size_t* sizes;
  const MapKind* kinds;

  // Calls `visit(address, size, kind)`.
  template <class Visit>
  void for_each_data(Visit visit) const {
    for (size_t i = 0; i < count; ++i)
      if (moves_data(kinds[i]) && addresses[i] && sizes[i] != 0 && sizes[i] != kIteratorSize)
        visit(static_cast<char*>(addresses[i]), sizes[i], kinds[i]);
  }
};

// These two are for when tracing::is_on(): before libgomp has the construct, and after a region.
void trace_clauses(const tracing::Construct& construct, const Clauses& clauses, bool is_deferred);
void trace_region(const tracing::Construct& construct, int device, bool is_deferred);

// The calling thread's `target data` regions, each around its calls of libgomp.
void begin_data_region(const Clauses& clauses, const void* caller);
const void* site_of_data_region();
void end_data_region();

}  // namespace ompmem::mapping
