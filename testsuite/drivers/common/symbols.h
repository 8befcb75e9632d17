// Finds functions that the dynamic linker cannot, in the symbol tables of the loaded files.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_SYMBOLS_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_SYMBOLS_H

#include <string_view>

namespace sim {

// Returns null unless exactly one function has the name.  Stripped files contribute none.
void* find_local_function(std::string_view name);

}  // namespace sim

#endif
