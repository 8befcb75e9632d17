// Usage: soak [OPERATIONS [THREADS [SEED]]]
// Runs the workers in rounds, and judges the footprint between them.
#include <malloc.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "testsuite/stress/faults.h"
#include "testsuite/stress/require.h"
#include "testsuite/stress/soak_worker.h"

using namespace ompmem::stress;

namespace {

constexpr size_t kRounds = 40;
constexpr double kMiB = 1 << 20;

double status_mib(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string line;
  while (std::getline(status, line) && !line.starts_with(field)) continue;
  REQUIRE(line.starts_with(field));
  return std::stod(line.substr(field.size())) / 1024;
}

// The last quarter against the second, since the first warms up. Caches come and go, but a leak
// raises the least of a quarter too.
bool is_flat(const char* name, const std::vector<double>& samples) {
  const auto least = [&](int quarter) {
    const auto begin = samples.begin() + quarter * int{kRounds / 4};
    return *std::min_element(begin, begin + kRounds / 4);
  };
  printf("%s beyond live data: %.1f MiB in the second quarter, %.1f in the last\n", name, least(1),
         least(3));
  return least(3) <= least(1) * 1.1 + 8;
}

void run_round(std::deque<Worker>& workers, size_t first_batch, size_t end_batch, Choices& seeds) {
  std::atomic<size_t> next = first_batch;
  std::vector<std::thread> threads;
  threads.reserve(workers.size());
  for (Worker& worker : workers)
    threads.emplace_back([&, seed = seeds.noise()] {
      // The simulated driver needs its own calls of mmap to succeed.
      if (!on_simulated_gpu()) faults::start(seed);
      for (size_t batch = next++; batch < end_batch; batch = next++) worker.run_batch(batch);
    });
  for (std::thread& thread : threads) thread.join();
}

void require_nothing_held(Commons& commons) {
  commons.pools.destroy();
  REQUIRE(!omp_alloc(Commons::kPoolBytes + 1, commons.pool));
  void* whole_pool = omp_alloc(Commons::kPoolBytes, commons.pool);
  REQUIRE(whole_pool);
  omp_free(whole_pool, commons.pool);
  REQUIRE(omp_pause_resource_all(kSoftPause) == 0);
  printf("all freed and trimmed: %.1f MiB resident, %.1f locked\n", status_mib("VmRSS:"),
         status_mib("VmLck:"));
  REQUIRE(status_mib("VmLck:") == 0);
  if (on_simulated_gpu()) require_gpu_clean();
}

}  // namespace

int main(int argc, char** argv) {
  const auto argument = [&](int index, size_t otherwise) {
    return index < argc ? strtoul(argv[index], nullptr, 0) : otherwise;
  };
  const size_t batches = (argument(1, 40'000'000) + Worker::kBatch - 1) / Worker::kBatch;
  Choices seeds(argument(3, 1));
  const char* plugin = getenv("OMPMEM_PLUGIN");
  REQUIRE(on_simulated_gpu() == (plugin && plugin == std::string("cuda")));
  // Each of glibc's arenas maps 64 MiB, at whatever moment a thread of this program needs one.
  mallopt(M_ARENA_MAX, 1);
  if (on_simulated_gpu()) limit_gpu_pinning(2 << 20);
  Commons commons;
  std::deque<Worker> workers;
  while (workers.size() < argument(2, 8)) workers.emplace_back(commons, seeds.noise());

  setvbuf(stdout, nullptr, _IOLBF, 0);
  printf("%12s %9s %9s %9s %9s  (MiB)\n", "operations", "live", "resident", "mapped", "locked");
  std::vector<double> resident, mapped;
  for (size_t round = 0; round < kRounds; ++round) {
    const size_t end = batches * (round + 1) / kRounds;
    run_round(workers, batches * round / kRounds, end, seeds);
    size_t live_bytes = commons.live_bytes();
    for (const Worker& worker : workers) live_bytes += worker.live_bytes();
    const double live = static_cast<double>(live_bytes) / kMiB;
    resident.push_back(status_mib("VmRSS:") - live);
    mapped.push_back(status_mib("VmSize:") - live);
    printf("%12zu %9.1f %9.1f %9.1f %9.1f\n", end * Worker::kBatch, live, resident.back() + live,
           mapped.back() + live, status_mib("VmLck:"));
  }

  commons.free_all();
  for (Worker& worker : workers) worker.free_all();
  require_nothing_held(commons);
  printf("%zu forks; failed %zu mmap, %zu mremap and %zu mlock calls; %zu requests refused\n",
         commons.forks.load(), faults::injected(faults::kMmap), faults::injected(faults::kMremap),
         faults::injected(faults::kMlock), commons.refusals.load());
  REQUIRE(commons.forks != 0 && commons.pins != 0);
  if (!on_simulated_gpu()) {
    REQUIRE(commons.refusals != 0);
    for (const faults::Call call : {faults::kMmap, faults::kMremap, faults::kMlock})
      REQUIRE(faults::injected(call) != 0);
  }
  REQUIRE(is_flat("resident", resident));
  REQUIRE(is_flat("mapped", mapped));
}
