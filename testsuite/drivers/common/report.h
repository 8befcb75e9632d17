// Messages on stderr.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_REPORT_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_REPORT_H

#include <string_view>

namespace sim {

void report(std::string_view subject, std::string_view problem);

// For a mistake in the test itself, such as a malformed setting.
[[noreturn]] void die(std::string_view subject, std::string_view problem);

}  // namespace sim

#endif
