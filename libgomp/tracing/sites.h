#pragma once

namespace ompmem::tracing {

// The call site, or if that is in the C++ or Fortran library, the first one outside it on the
// calling thread's stack. Null unless is_on().
const void* site_behind_libraries(const void* caller);

}  // namespace ompmem::tracing
