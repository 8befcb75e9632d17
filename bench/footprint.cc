// What memory costs, by the kernel's count.
#include <dlfcn.h>
#include <omp.h>

#include <algorithm>
#include <vector>

#include "bench/workload.h"

namespace bench {
namespace {

// Locked pages are resident, so this is they plus all metadata that has been touched.
double resident() { return status_bytes("RssAnon:"); }

std::vector<Block> plan(Sizes sizes, size_t most_blocks, size_t most_bytes) {
  std::mt19937_64 random(1);
  std::vector<Block> blocks;
  for (size_t total = 0; blocks.size() < most_blocks && total < most_bytes;
       total += blocks.back().size)
    blocks.push_back({nullptr, sizes(random)});
  return blocks;
}

double bytes_per_byte(const auto calls, Sizes sizes, size_t count) {
  std::vector<Block> blocks = plan(sizes, count, SIZE_MAX);
  const double before = resident();
  double asked = 0;
  for (Block& block : blocks) {
    block.address = allocate_and_write(calls, block.size);
    asked += static_cast<double>(block.size);
  }
  const double used = resident() - before;
  require_locked(blocks.back().address);
  return used / asked;
}

double mebibytes_left_locked(const auto calls, Sizes sizes) {
  std::vector<Block> blocks = plan(sizes, SIZE_MAX, 1024 * kMiB);
  for (Block& block : blocks) block.address = allocate_and_write(calls, block.size);
  require_locked(blocks.back().address);
  std::ranges::shuffle(blocks, std::mt19937_64(1));
  for (const Block& block : blocks) calls.release(block.address, block.size);
  return status_bytes("VmLck:") / kMiB;
}

// Each has a pool_size, so that none can share another's record, and one live block.
double kibibytes_for_allocators(size_t count) {
  void* library = dlopen("libompmem.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (!library) give_up("only ompmem has this figure");
  const auto init =
      reinterpret_cast<decltype(&omp_init_allocator)>(dlsym(library, "omp_init_allocator"));
  OpenmpLike calls = std::get<OpenmpLike>(contender().calls);
  const double before = resident();
  for (size_t i = 0; i < count; ++i) {
    const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                       {omp_atk_pool_size, kMiB + i}};
    calls.allocator = init(omp_default_mem_space, 2, traits);
    allocate_and_write(calls, 64);
  }
  return (resident() - before) / kKiB;
}

}  // namespace

void add_footprint_workloads() {
  constexpr Sizes kSmall{48, 400};
  constexpr Sizes kLarge{kMiB, 20 * kMiB};
  add_once("overhead-small", [=](auto calls) { return bytes_per_byte(calls, kSmall, 100'000); });
  add_once("overhead-large", [=](auto calls) { return bytes_per_byte(calls, kLarge, 40); });
  add_once("left-small", [=](auto calls) { return mebibytes_left_locked(calls, {48, 4 * kKiB}); });
  add_once("left-large", [=](auto calls) { return mebibytes_left_locked(calls, kLarge); });
  for (const size_t count : {10, 100, 1'000, 10'000})
    add_once("allocators-" + std::to_string(count),
             [=](auto) { return kibibytes_for_allocators(count); });
}

}  // namespace bench
