#pragma once

namespace ompmem {

// Gives a notice for each variable that looks like one of ompmem's and is none.
void report_unknown_variables();

}  // namespace ompmem
