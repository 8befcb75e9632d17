// The forms of a report. The summary has at least one process.
#pragma once

#include "tools/report/summary.h"

namespace ompmem::tools {

std::string render_text(const Summary& summary);
std::string render_page(const Summary& summary);
std::string render_json(const Summary& summary);

}  // namespace ompmem::tools
