// Usage: model_test [FIRST_SEED [SEEDS [STEPS]]]
// Runs the model on 1 to 6 threads, for each seed.
#include <sys/resource.h>

#include <thread>
#include <vector>

#include "testsuite/stress/model.h"
#include "testsuite/stress/require.h"

using namespace ompmem::stress;

namespace {

bool can_pin() {
  rlimit limit{};
  return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur >= 1 << 20;
}

std::vector<Tally> run(uint64_t seed, size_t steps) {
  std::vector<Tally> tallies(1 + seed % 6);
  World world(tallies.size() == 1);
  std::vector<std::thread> threads;
  threads.reserve(tallies.size());
  Choices seeds(seed);
  for (Tally& tally : tallies)
    threads.emplace_back([&, own_seed = seeds.noise()] {
      Actor actor(world, Choices(own_seed));
      actor.run(steps / tallies.size());
      tally = actor.tally();
    });
  for (std::thread& thread : threads) thread.join();
  return tallies;
}

}  // namespace

int main(int argc, char** argv) {
  const auto argument = [&](int index, size_t otherwise) {
    return index < argc ? strtoul(argv[index], nullptr, 0) : otherwise;
  };
  const size_t first = argument(1, 1), seeds = argument(2, 6), steps = argument(3, 20'000);
  std::vector<Tally> tallies;
  for (uint64_t seed = first; seed < first + seeds; ++seed) {
    fprintf(stderr, "seed %zu\n", size_t{seed});
    for (const Tally& tally : run(seed, steps)) tallies.push_back(tally);
  }
  const auto came_up = [&](const char* name, size_t Tally::*count) {
    size_t total = 0;
    for (const Tally& tally : tallies) total += tally.*count;
    fprintf(stderr, "%9zu %s\n", total, name);
    return total != 0;
  };
  REQUIRE(came_up("blocks", &Tally::served));
  REQUIRE(came_up("pinned", &Tally::pinned) || !can_pin());
  REQUIRE(came_up("from a fallback", &Tally::fell_back));
  REQUIRE(came_up("refused by a pool", &Tally::pool_was_full));
  REQUIRE(came_up("filled a pool exactly", &Tally::pool_was_filled));
  REQUIRE(came_up("outlived their allocator", &Tally::orphans));
  REQUIRE(came_up("handed over", &Tally::handed_over));
  REQUIRE(came_up("from a pool of ompmem.h", &Tally::from_pool));
  REQUIRE(came_up("from a custom pool", &Tally::from_custom_pool));
  REQUIRE(came_up("from a nested pool", &Tally::from_nested_pool));
  REQUIRE(came_up("from a pool as a fallback", &Tally::fell_back_to_pool));
  REQUIRE(came_up("awaited a fence", &Tally::awaited_fence));
  REQUIRE(came_up("destroyed with their pool", &Tally::destroyed_with_pool));
  REQUIRE(came_up("pinned in place", &Tally::pinned_in_place) || !can_pin());
  REQUIRE(came_up("pins of foreign memory", &Tally::foreign_pins) || !can_pin());
}
