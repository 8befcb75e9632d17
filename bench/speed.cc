// Nanoseconds per operation: a free, and an allocation whose first byte is written.
#include <span>
#include <vector>

#include "bench/workload.h"

namespace bench {
namespace {

constexpr int kBatch = 1024;  // Operations for each turn of the benchmark's own loop.

template <class Batch>
void time_batches(benchmark::State& state, Batch batch) {
  const Stopwatch warming;
  while (warming.nanoseconds() < 100e6) batch();
  const Stopwatch running;
  while (state.KeepRunningBatch(kBatch)) batch();
  report(state, running.nanoseconds() / static_cast<double>(state.iterations()));
}

void pair(benchmark::State& state, const auto calls, size_t size) {
  void* block = allocate_and_write(calls, size);
  require_locked(block);
  calls.release(block, size);
  time_batches(state, [=] {
    for (int i = 0; i < kBatch; ++i) calls.release(allocate_and_write(calls, size), size);
  });
}

void replace(benchmark::State& state, const auto calls, size_t live, Sizes sizes) {
  struct Block {
    void* address;
    size_t size;
  };
  struct Step {
    uint32_t slot;
    uint32_t size;
  };
  std::mt19937_64 random(state.thread_index() + 1);
  std::vector<Step> steps(1 << 20);
  for (Step& step : steps)
    step = {static_cast<uint32_t>(random() % live), static_cast<uint32_t>(sizes(random))};
  std::vector<Block> blocks(live);
  for (Block& block : blocks) {
    block.size = sizes(random);
    block.address = allocate_and_write(calls, block.size);
  }
  size_t next = 0;
  time_batches(state, [&, calls] {
    Block* const slots = blocks.data();
    for (const Step step : std::span(&steps[next], kBatch)) {
      Block& block = slots[step.slot];
      calls.release(block.address, block.size);
      block = {allocate_and_write(calls, step.size), step.size};
    }
    next = (next + kBatch) % steps.size();
  });
  require_locked(blocks.front().address);
  for (const Block& block : blocks) calls.release(block.address, block.size);
}

}  // namespace

void add_speed_workloads() {
  add("pair", [](auto& state, auto calls) { pair(state, calls, 64); });
  const auto mixed = [](auto& state, auto calls) {
    replace(state, calls, 4096, {16, 64 * kKiB, true});
  };
  add("mixed", mixed);
  add("mixed-2", mixed)->Threads(2);
}

}  // namespace bench
