// Usage: calls CALL
// Prints nanoseconds for a free and an allocation, made in one of the ways that programs make them,
// for ompmem and for each peer's nearest call. They take turns every few thousand calls, so that a
// machine's changes of speed hit all alike. Built with -fno-plt: each is reached through one
// pointer.
#include <dlfcn.h>
#include <omp.h>

#include <algorithm>
#include <barrier>
#include <cstdint>
#include <functional>
#include <ompmem.hpp>
#include <random>
#include <string_view>
#include <thread>
#include <vector>

#include "bench/process_memory.h"

#ifdef WITH_MPI
#include <mpi.h>
#endif

// Clang's entry points.
extern "C" void* __kmpc_alloc(int thread, size_t size, omp_allocator_handle_t allocator);
extern "C" void __kmpc_free(int thread, void* block, omp_allocator_handle_t allocator);

namespace {

[[noreturn]] void give_up(const char* why) {
  fprintf(stderr, "calls: %s\n", why);
  std::_Exit(EXIT_FAILURE);
}

struct Load {
  size_t live = 700, least = 24, most = 600;
  int threads = 1;
  int rounds = 60;
};

struct Step {
  uint32_t slot, size;
};
using Steps = std::vector<Step>;
using Blocks = std::vector<void*>;

// Replaces one block for each step.
using Churn = std::function<void(const Steps&, Blocks&)>;

Churn churn(auto allocate, auto release) {
  return [=](const Steps& steps, Blocks& blocks) {
    const auto [take, give] = std::pair(allocate, release);  // In registers.
    void** const slots = blocks.data();
    for (const Step step : steps) {
      if (slots[step.slot]) give(slots[step.slot]);
      void* const block = slots[step.slot] = take(step.size);
      if (!block) give_up("an allocation failed; try ulimit -l unlimited");
      *static_cast<volatile char*>(block) = 1;
    }
  };
}

struct Contender {
  const char* name;
  Churn churn;  // Empty if it is not installed.
  bool is_pinned = false;
  std::atomic<double> sum{0};
};

// Adds the median round of one thread to each contender's sum.
template <size_t kCount>
void measure(const Load& load, unsigned seed, std::barrier<>& together, Contender (&all)[kCount]) {
  std::mt19937 random(seed);
  std::uniform_int_distribution<uint32_t> size(load.least, load.most);
  Steps steps(1 << 15);
  Blocks blocks[kCount];
  std::vector<double> times[kCount];
  for (int round = 0; round < load.rounds; ++round) {
    for (Step& step : steps) step = {static_cast<uint32_t>(random() % load.live), size(random)};
    for (size_t turn = 0; turn < kCount; ++turn) {
      const size_t i = (turn + round) % kCount;
      blocks[i].resize(load.live);
      together.arrive_and_wait();
      const double start = omp_get_wtime();
      if (all[i].churn) all[i].churn(steps, blocks[i]);
      times[i].push_back((omp_get_wtime() - start) * 1e9 / static_cast<double>(steps.size()));
    }
  }
  for (size_t i = 0; i < kCount; ++i) {
    if (all[i].is_pinned && !bench::is_locked(blocks[i][0]))
      give_up("a pinned block is not locked");
    std::ranges::sort(times[i]);
    all[i].sum += times[i][load.rounds / 2];
  }
}

size_t alignment_of(std::string_view call) {
  return call.starts_with("aligned-") ? strtoul(call.data() + sizeof "aligned", nullptr, 10) : 0;
}

Load load_of(std::string_view call) {
  if (call == "large-2") return {48, 70'000, 900'000, 2, 12};
  if (call.ends_with("-2")) return {.threads = 2};
  if (alignment_of(call) > 4096) return {.live = 48, .most = 8000, .rounds = 4};
  return {.most = alignment_of(call) != 0 ? 8000U : 600U};
}

// What a memory resource over malloc does.
struct PeersResource : std::pmr::memory_resource {
  PeersResource(void* (*take)(size_t), void (*give)(void*)) : take(take), give(give) {}
  void* do_allocate(size_t size, size_t) override { return take(size); }
  void do_deallocate(void* block, size_t, size_t) override { give(block); }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  void* (*take)(size_t);
  void (*give)(void*);
};

Churn through(const std::shared_ptr<std::pmr::memory_resource>& resource) {
  return churn([resource](size_t size) { return resource->allocate(size, 8); },
               [resource](void* block) { resource->deallocate(block, 1, 8); });
}

Churn of_peer(std::string_view call, const char* file, const std::string& prefix) {
  void* library = dlopen(file, RTLD_NOW);
  if (!library) return nullptr;
  const auto find = [&]<class Function>(const char* name, Function*) {
    return reinterpret_cast<Function*>(dlsym(library, (prefix + name).c_str()));
  };
  const auto take = find("malloc", malloc);
  const auto give = find("free", free);
  if (const size_t alignment = alignment_of(call))
    return churn([=, it = find("memalign", aligned_alloc)](size_t n) { return it(alignment, n); },
                 give);
  if (call == "calloc")
    return churn([it = find("calloc", calloc)](size_t n) { return it(1, n); }, give);
  if (call == "realloc")
    return churn([=, it = find("realloc", realloc)](size_t n) { return it(take(n), 2 * n); }, give);
  return call == "pmr" ? through(std::make_shared<PeersResource>(take, give)) : churn(take, give);
}

Churn of_ompmem(std::string_view call) {
  if (call.starts_with("malloc"))
    return churn([](size_t size) { return malloc(size); }, [](void* block) { free(block); });
  const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                     {omp_atk_fallback, omp_atv_null_fb}};
  omp_allocator_handle_t with = omp_init_allocator(omp_default_mem_space, 2, traits);
  if (call == "default") omp_set_default_allocator(std::exchange(with, omp_null_allocator));
  if (call == "usm") {
    if (omp_get_num_devices() < 2) return nullptr;
    omp_set_default_device(1);
    with = ompx_unified_shared_mem_alloc;
  }
  const auto release = [=](void* block) { omp_free(block, with); };
  if (const size_t alignment = alignment_of(call))
    return churn([=](size_t size) { return omp_aligned_alloc(alignment, size, with); }, release);
  if (call == "calloc")
    return churn([=](size_t size) { return omp_calloc(1, size, with); }, release);
  if (call == "realloc")
    return churn([=](size_t n) { return omp_realloc(omp_alloc(n, with), 2 * n, with, with); },
                 release);
  if (call == "clang")
    return churn([=](size_t size) { return __kmpc_alloc(0, size, with); },
                 [=](void* block) { __kmpc_free(0, block, with); });
  if (const ompmem::pinned_allocator<char> allocator; call == "container-2")
    return churn([=](size_t size) { return allocator.allocate(size); },
                 [=](void* block) { allocator.deallocate(static_cast<char*>(block), 1); });
  if (call == "pmr") return through(std::make_shared<ompmem::pool_resource>(ompmem::pinned_pool()));
#ifdef WITH_MPI
  const auto from_mpi = [](size_t size) {
    void* block = nullptr;
    MPI_Alloc_mem(static_cast<MPI_Aint>(size), MPI_INFO_NULL, &block);
    return block;
  };
  if (call == "mpi") return churn(from_mpi, [](void* block) { MPI_Free_mem(block); });
#endif
  return churn([=](size_t size) { return omp_alloc(size, with); }, release);
}

void require_unified_malloc() {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  const std::vector<char> block(100);
  ompmem::check(ompmem_query(block.data(), &info));
  if (info.kind != OMPMEM_KIND_USM)
    give_up("the unified mode is off; is GCC's offloading installed?");
}

void compare(std::string_view call) {
  if (call == "malloc-unified-2") require_unified_malloc();
  Contender all[] = {{"ompmem", of_ompmem(call), call != "usm" && !call.starts_with("malloc")},
                     {"mimalloc", of_peer(call, "libmimalloc.so.2", "mi_")},
                     {"tcmalloc", of_peer(call, "libtcmalloc_minimal.so.4", "tc_")},
                     {"jemalloc", of_peer(call, "libjemalloc.so.2", "")},
                     {"glibc", of_peer(call, "libc.so.6", "__libc_")}};
  const Load load = load_of(call);
  std::barrier<> together(load.threads);
  std::thread second;
  if (load.threads == 2) second = std::thread([&] { measure(load, 2, together, all); });
  measure(load, 1, together, all);
  if (second.joinable()) second.join();
  for (const Contender& it : all)
    it.churn ? printf("%s %f\n", it.name, it.sum / load.threads) : printf("%s missing\n", it.name);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) give_up("usage: calls CALL");
#ifdef WITH_MPI
  MPI_Init(nullptr, nullptr);
  atexit([] { MPI_Finalize(); });
#endif
  compare(argv[1]);
} catch (const std::exception& error) {
  give_up(error.what());
}
