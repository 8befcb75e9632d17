// From an address in a module to a line or a variable. symbols_libdw.cc does it, and
// symbols_none.cc stands in where there is no libdw.
#pragma once

#include <functional>
#include <string>

#include "tools/report/figures.h"

namespace ompmem::tools {

// Any part may be unknown, and is then empty.
struct SourceLine {
  std::string function, file;
  int line = 0;

  bool is_known() const { return !file.empty() && line > 0; }
};

// Its name is as the source has it, or empty if there is no symbol.
struct Variable {
  std::string name;
  uint64_t start = 0;
};

struct Symbols {
  // These take an address as the module's file gives them. Empty if the file is of no use.
  std::function<SourceLine(uint64_t)> look_up;
  std::function<Variable(uint64_t)> variable_at;
  std::string problem;  // What follows the module's name in a note, if anything.
};

Symbols load_symbols(const Module& module);
// For a file that is known to be the one that was loaded.
Symbols load_current_symbols(const std::string& path);

}  // namespace ompmem::tools
