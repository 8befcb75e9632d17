#include "tools/report/report.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <set>
#include <stdexcept>

#include "tools/report/output.h"
#include "tools/report/progress.h"
#include "tools/report/render.h"
#include "tools/report/wording.h"

namespace ompmem::tools {
namespace {

[[noreturn]] void fail_to_open(const std::string& path) {
  const char* reason = strerror(errno);
  throw std::runtime_error(quoted(path) + " cannot be read: " + reason);
}

struct Closer {
  void operator()(FILE* stream) const { fclose(stream); }
};

Summary read_traces(const std::vector<std::string>& given) {
  Summary summary(load_symbols);
  std::vector<std::string> paths;
  std::set<std::pair<dev_t, ino_t>> seen;
  uint64_t total_bytes = 0, done_bytes = 0;
  for (const std::string& path : given) {
    struct stat status;
    if (stat(path.c_str(), &status) != 0) fail_to_open(path);
    if (seen.insert({status.st_dev, status.st_ino}).second) {
      paths.push_back(path);
      total_bytes += status.st_size;
    } else {
      summary.add_note(quoted(path) + " was given again, and counts once.");
    }
  }
  Progress progress(total_bytes);
  for (const std::string& path : paths) {
    const std::unique_ptr<FILE, Closer> stream(fopen(path.c_str(), "rbe"));
    if (!stream) fail_to_open(path);
    TraceFile trace(stream.get(), path);
    summary.add(replay(trace, [&] { progress.show(done_bytes + trace.bytes_read()); }));
    done_bytes += trace.bytes_read();
  }
  return summary;
}

}  // namespace

int report(const ReportOptions& options) {
  const std::string output = options.output.empty() ? "-" : options.output;
  const auto render = options.json             ? render_json
                      : options.output.empty() ? render_text
                                               : render_page;
  check_output(output);
  const Summary summary = read_traces(options.traces);
  write_output(output, render(summary));
  return 0;
}

}  // namespace ompmem::tools
