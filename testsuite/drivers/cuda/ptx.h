// Reads the names out of PTX.  It relies on GCC's layout, where each declaration starts a line and
// a variable is an array of integers; the code itself is never looked at.

#ifndef OMPMEM_TESTSUITE_DRIVERS_CUDA_PTX_H
#define OMPMEM_TESTSUITE_DRIVERS_CUDA_PTX_H

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace sim::cuda {

struct PtxVariable {
  size_t size = 0;
  std::string leading_bytes;  // The rest is zero, as is any address in the initialiser.
};

struct PtxSymbols {
  std::set<std::string> entries;
  std::map<std::string, PtxVariable> variables;
};

bool is_ptx(std::string_view text);
PtxSymbols read_ptx_symbols(std::string_view text);

}  // namespace sim::cuda

#endif
