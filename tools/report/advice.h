// What the figures suggest. docs/report.md lists the rules.
#pragma once

#include "tools/report/summary.h"

namespace ompmem::tools {

struct Advice {
  std::string id;  // Of the rule. Programs read it in the JSON, so it stays.
  std::string finding, remedy;
};

std::vector<Advice> advise(const Summary& summary);

}  // namespace ompmem::tools
