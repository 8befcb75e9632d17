// Usage: measure CONTENDER WORKLOAD [Google Benchmark's options]
// Prints one figure, or "missing" if the contender is not installed.
#include <iostream>

#include "bench/workload.h"

namespace bench {
namespace {

std::optional<Contender> chosen;

class ValueReporter : public benchmark::BenchmarkReporter {
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) std::cout << run.counters.at("value").value << '\n';
  }
};

}  // namespace

const Contender& contender() { return *chosen; }

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) {
    std::cerr << "usage: measure CONTENDER WORKLOAD\n";
    return EXIT_FAILURE;
  }
  bench::chosen = bench::open_contender(argv[1]);
  if (!bench::chosen) {
    std::cout << "missing\n";
    return EXIT_SUCCESS;
  }
  bench::add_speed_workloads();
  bench::add_first_use_workloads();
  bench::add_footprint_workloads();
  bench::ValueReporter reporter;
  const std::string only = std::string("^") + argv[2] + "(/|$)";
  return benchmark::RunSpecifiedBenchmarks(&reporter, only) == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
