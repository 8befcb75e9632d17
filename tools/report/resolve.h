// ompmem resolve: the names in the advice of OMPMEM_STATS. libgomp/tracing/names.cc asks for them.
//
// Standard input is the asker's /proc/self/maps. A question is code:BASE:OFFSET or
// data:BASE:OFFSET, in decimal: where a module's first mapping starts, and an address as its file
// gives them. Each gets a line: the variable's start or 0, a space, and a name that is empty if it
// is unknown.
#pragma once

#include <string>
#include <vector>

namespace ompmem::tools {

// Returns the command's exit status.
int resolve(const std::vector<std::string>& questions);

}  // namespace ompmem::tools
