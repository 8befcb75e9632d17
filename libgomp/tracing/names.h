// Names for the addresses of this process. Reading them takes libdw, which the library must not
// need, so it asks the installed command: see tools/report/resolve.h.
#pragma once

#include <cstdint>
#include <span>

namespace ompmem::tracing::names {

struct Name {
  uint64_t address;  // A call site, or static data.
  bool is_data;

  char text[256] = "";  // "solver.c:88", a symbol, or "app+0x11a8". Empty for the address 0.
  uint64_t symbol = 0;  // Its start in its module, which tells two of one name apart.
};

// Fills in the rest. It may call malloc and start a process, so it is only for the exit.
void resolve(std::span<Name> names);

}  // namespace ompmem::tracing::names
