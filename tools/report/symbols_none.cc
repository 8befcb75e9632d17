#include "tools/report/symbols.h"

namespace ompmem::tools {

Symbols load_symbols(const Module&) {
  return {nullptr, nullptr,
          "is shown as offsets, since ompmem was built without libdw; `addr2line -ife` takes them"};
}

Symbols load_current_symbols(const std::string&) { return load_symbols({}); }

}  // namespace ompmem::tools
