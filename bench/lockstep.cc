// Milliseconds for a loop that goes through many equal arrays, index by index.
#include <algorithm>
#include <array>

#include "bench/workload.h"

namespace bench {
namespace {

using Arrays = std::array<double*, 24>;

[[gnu::noinline]] double sweep(const Arrays& arrays, size_t count) {
  const Stopwatch watch;
  for (size_t i = 0; i < count; ++i) {
    double sum = 0;
    for (size_t k = 1; k < arrays.size(); ++k) sum += arrays[k][i];
    arrays[0][i] = sum;
  }
  return watch.nanoseconds() / 1e6;
}

}  // namespace

void add_lockstep_workloads() {
  for (const size_t kibibytes : {512, 4000, 8192})
    add_once("lockstep-" + std::to_string(kibibytes), [=](auto calls) {
      const size_t count = kibibytes * kKiB / sizeof(double);
      Arrays arrays{};
      for (double*& array : arrays) {
        array = static_cast<double*>(allocate_and_write(calls, count * sizeof(double)));
        std::fill_n(array, count, 1.0);
      }
      double best = sweep(arrays, count);
      for (int round = 0; round < 8; ++round) best = std::min(best, sweep(arrays, count));
      return best;
    });
}

}  // namespace bench
