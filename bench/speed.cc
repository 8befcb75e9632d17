// Nanoseconds per operation: a free, and an allocation whose first byte is written.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "bench/workload.h"

namespace bench {
namespace {

constexpr int kBatch = 256;  // Operations for each turn of the benchmark's own loop.

// With more threads than cores, only processor time says what an operation costs.
template <class Batch>
void time_batches(benchmark::State& state, Batch batch) {
  const bool crowded = state.threads() > static_cast<int>(std::thread::hardware_concurrency());
  const clockid_t clock = crowded ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  // As long as the measurement itself, and then until the processor has settled.
  for (int64_t done = 0; done < state.max_iterations; done += kBatch) batch();
  const Stopwatch warming(clock);
  while (warming.nanoseconds() < (crowded ? 5e6 : 50e6)) batch();
  bool running = state.KeepRunningBatch(kBatch);  // Waits for the other threads.
  const Stopwatch watch(clock);
  double elapsed = 0;
  for (int64_t done = kBatch; running; done += kBatch) {
    batch();
    if (done >= state.max_iterations) elapsed = watch.nanoseconds();
    running = state.KeepRunningBatch(kBatch);
  }
  report(state, elapsed / static_cast<double>(state.iterations()));
}

void pair(benchmark::State& state, const auto calls, size_t size) {
  void* block = allocate_and_write(calls, size);
  require_locked(block);
  calls.release(block, size);
  time_batches(state, [=] {
    const auto local = calls;  // In registers, as a program's direct calls would be.
    for (int i = 0; i < kBatch; ++i) local.release(allocate_and_write(local, size), size);
  });
}

struct Population {
  size_t live;
  Sizes sizes;
  bool between_holes = false;
  bool filled = false;  // Every byte is written, as by a program that uses its memory.
};

template <bool kFilled>
void replace(benchmark::State& state, const auto calls, const Population& population) {
  struct Step {
    uint32_t slot;
    uint32_t size;
  };
  std::mt19937_64 random(state.thread_index() + 1);
  std::vector<Step> steps(
      std::max<size_t>((1 << 20) / state.threads(), population.live / kBatch * 4 * kBatch));
  for (Step& step : steps)
    step = {static_cast<uint32_t>(random() % population.live),
            static_cast<uint32_t>(population.sizes(random))};
  const auto fresh = [&] {
    const size_t size = population.sizes(random);
    return Block{allocate_and_write(calls, size), size};
  };
  std::vector<Block> blocks, holes;
  while (blocks.size() < population.live) {
    blocks.push_back(fresh());
    if (population.between_holes) holes.push_back(fresh());
  }
  for (const Block& hole : holes) calls.release(hole.address, hole.size);

  // Only munmap needs a block's size, and the others should not pay for the cache lines.
  constexpr bool kNeedsSize = std::is_same_v<decltype(calls), const MlockPerBlock>;
  std::vector<void*> addresses(blocks.size());
  std::ranges::transform(blocks, addresses.begin(), &Block::address);
  size_t next = 0;
  time_batches(state, [&] {
    const auto local = calls;
    void** const slots = addresses.data();
    for (const Step step : std::span(&steps[next], kBatch)) {
      local.release(slots[step.slot],
                    kNeedsSize ? std::exchange(blocks[step.slot].size, step.size) : 0);
      slots[step.slot] = allocate_and_write(local, step.size);
      if (kFilled) memset(slots[step.slot], 1, step.size);
    }
    next = (next + kBatch) % steps.size();
  });
  if (state.thread_index() == 0) require_locked(addresses.front());
  for (size_t i = 0; i < blocks.size(); ++i) calls.release(addresses[i], blocks[i].size);
}

// The blocks cross in batches, so that the queue is a small part of the time.
void hand_over(benchmark::State& state, const auto calls, Sizes sizes) {
  constexpr size_t kSlots = 8;
  std::mt19937_64 random(1);
  std::vector<uint32_t> plan(64 * kBatch);
  for (uint32_t& size : plan) size = sizes(random);
  std::vector<void*> queue(kSlots * kBatch);
  alignas(64) std::atomic<size_t> produced{0};
  alignas(64) std::atomic<size_t> consumed{0};
  const auto for_batch = [&](size_t batch, auto action) {
    void** blocks = &queue[batch % kSlots * kBatch];
    const uint32_t* size = &plan[batch * kBatch % plan.size()];
    for (int i = 0; i < kBatch; ++i) action(blocks[i], size[i]);
  };

  const std::jthread consumer([&, calls](const std::stop_token& stop) {
    for (size_t batch = 0;; consumed.store(++batch, std::memory_order_release)) {
      while (batch == produced.load(std::memory_order_acquire))
        if (stop.stop_requested() && batch == produced) return;
      for_batch(batch, [&](void* block, size_t size) { calls.release(block, size); });
    }
  });
  void* sample = allocate_and_write(calls, sizes.least);
  require_locked(sample);
  calls.release(sample, sizes.least);
  time_batches(state, [&, calls] {
    const size_t batch = produced.load(std::memory_order_relaxed);
    while (batch - consumed.load(std::memory_order_acquire) == kSlots) continue;
    for_batch(batch, [&](void*& block, size_t size) { block = allocate_and_write(calls, size); });
    produced.store(batch + 1, std::memory_order_release);
  });
}

// A fixed count spares the set-up and the warming that each of the library's trial runs would need.
template <class Workload>
benchmark::internal::Benchmark* add_timed(const std::string& name, int64_t operations,
                                          Workload workload) {
  const bool slow = std::holds_alternative<MlockPerBlock>(contender().calls);
  return add(name, workload)->Iterations(std::max<int64_t>(operations / (slow ? 4096 : 1), kBatch));
}

benchmark::internal::Benchmark* add_replacement(const std::string& name, int64_t operations,
                                                const Population& population) {
  return add_timed(name, operations, [=](auto& state, auto calls) {
    population.filled ? replace<true>(state, calls, population)
                      : replace<false>(state, calls, population);
  });
}

}  // namespace

void add_speed_workloads() {
  constexpr Sizes kMixed{16, 64 * kKiB, true};
  constexpr Sizes kSmall{48, 400};
  // Some peers take microseconds where others take nanoseconds.
  const int64_t million = getenv("BENCH_SHORT") ? 1 << 15 : 1 << 20;
  add_timed("pair", 16 * million, [](auto& state, auto calls) { pair(state, calls, 64); });
  add_replacement("mixed", 4 * million, {4096, kMixed});
  add_replacement("mixed-2", 4 * million, {4096, kMixed})->Threads(2);
  add_replacement("mixed-filled", million / 4, {.live = 4096, .sizes = kMixed, .filled = true});
  add_replacement("large", million / 2, {32, {256 * kKiB, 16 * kMiB, true}});
  add_timed("handover", 4 * million,
            [=](auto& state, auto calls) { hand_over(state, calls, kSmall); });
  add_replacement("holes", 4 * million, {100'000, kSmall, true});
  for (const size_t live : {1'000, 10'000, 100'000, 1'000'000})
    add_replacement("live-" + std::to_string(live), 2 * million, {live, kSmall});
  for (const int threads : {1, 2, 4, 8, 16, 32, 64})
    add_replacement("threads-" + std::to_string(threads), million, {256, {16, 4 * kKiB, true}})
        ->Threads(threads);
}

}  // namespace bench
