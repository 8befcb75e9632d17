// ompmem report
#pragma once

#include <string>
#include <vector>

namespace ompmem::tools {

struct ReportOptions {
  std::vector<std::string> traces;
  std::string output;  // The file to write; empty for standard output.
  bool json = false;   // Otherwise a file gets the page, and no file the text.
};

// Returns the command's exit status.
int report(const ReportOptions& options);

}  // namespace ompmem::tools
