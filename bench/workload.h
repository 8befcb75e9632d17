// What the workloads share. Each reports one figure, in the counter "value".
#pragma once

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <random>

#include "bench/contenders.h"
#include "bench/process_memory.h"

namespace bench {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

// The one contender of this process.
const Contender& contender();

// Registers `workload(state, calls)`, which is instantiated for each way of calling an allocator.
template <class Workload>
benchmark::internal::Benchmark* add(const std::string& name, Workload workload) {
  return benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    std::visit([&](const auto calls) { workload(state, calls); }, contender().calls);
  });
}

[[noreturn]] inline void give_up(const char* why) {
  fprintf(stderr, "%s; the benchmarks need 'ulimit -l unlimited' or CAP_IPC_LOCK\n", why);
  std::_Exit(EXIT_FAILURE);
}

template <class Calls>
void* allocate_and_write(const Calls& calls, size_t size) {
  void* block = calls.allocate(size);
  if (!block) [[unlikely]]
    give_up("an allocation failed");
  *static_cast<volatile char*>(block) = 1;
  return block;
}

inline void require_locked(const void* block) {
  if (contender().locks && !is_locked(block)) give_up("a pinned block is not locked");
}

inline void report(benchmark::State& state, double value) {
  state.counters["value"] = {value, benchmark::Counter::kAvgThreads};
}

class Stopwatch {
 public:
  explicit Stopwatch(clockid_t clock = CLOCK_MONOTONIC) : clock_(clock), start_(now()) {}
  double nanoseconds() const { return static_cast<double>(now() - start_); }

 private:
  int64_t now() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  clockid_t clock_;
  int64_t start_;
};

// Registers `figure(calls)`, for what can be measured only once in a process.
template <class Figure>
void add_once(const std::string& name, Figure figure) {
  add(name, [=](benchmark::State& state, auto calls) {
    while (state.KeepRunning()) report(state, figure(calls));
  })->Iterations(1);
}

struct Block {
  void* address;
  size_t size;
};

struct Sizes {
  size_t least;
  size_t most;
  bool logarithmic = false;

  size_t operator()(std::mt19937_64& random) const {
    if (!logarithmic) return std::uniform_int_distribution(least, most)(random);
    std::uniform_real_distribution exponent(std::log2(least), std::log2(most));
    return static_cast<size_t>(std::exp2(exponent(random)));
  }
};

void add_speed_workloads();
void add_first_use_workloads();
void add_footprint_workloads();

}  // namespace bench
