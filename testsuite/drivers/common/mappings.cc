#include "testsuite/drivers/common/mappings.h"

#include <sys/mman.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

#include "testsuite/drivers/common/report.h"

namespace sim {

void mark(Interval pages) {
  if (madvise(reinterpret_cast<void*>(pages.begin), pages.end - pages.begin, MADV_RANDOM) != 0)
    die("madvise", std::strerror(errno));
}

std::vector<Interval> marked_intervals() {
  const char* path = "/proc/thread-self/smaps";  // Unlike self, this outlives the main thread.
  std::ifstream file(path);
  if (!file) die(path, "cannot be read");

  std::vector<Interval> marked;
  Interval mapping{};
  for (std::string line; std::getline(file, line);) {
    // Field names start with a capital, and addresses never do.
    if (line[0] < 'A' || line[0] > 'Z') {
      std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR, &mapping.begin, &mapping.end);
    } else if (line.starts_with("VmFlags:") && line.find(" rr") != std::string::npos) {
      if (!marked.empty() && marked.back().end >= mapping.begin)
        marked.back().end = mapping.end;
      else
        marked.push_back(mapping);
    }
  }
  return marked;
}

}  // namespace sim
