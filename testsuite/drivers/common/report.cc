#include "testsuite/drivers/common/report.h"

#include <cstdio>
#include <cstdlib>

namespace sim {

void report(std::string_view subject, std::string_view problem) {
  std::fprintf(stderr, "simulated driver: %.*s: %.*s\n", static_cast<int>(subject.size()),
               subject.data(), static_cast<int>(problem.size()), problem.data());
}

void die(std::string_view subject, std::string_view problem) {
  report(subject, problem);
  std::abort();
}

}  // namespace sim
