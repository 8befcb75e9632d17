// Usage: lockstep KIB[-ordinary]
// Prints milliseconds for a loop that goes through many equal arrays, index by index, on ours
// and on malloc's. They take turns, so that a machine's changes of speed hit both alike.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

using Arrays = std::array<double*, 24>;

Arrays make_arrays(size_t count, auto allocate) {
  Arrays arrays{};
  for (double*& array : arrays) {
    if (!(array = static_cast<double*>(allocate(count * sizeof(double))))) {
      fputs("lockstep: an allocation failed; try ulimit -l unlimited\n", stderr);
      std::_Exit(EXIT_FAILURE);
    }
    std::fill_n(array, count, 1.0);
  }
  return arrays;
}

[[gnu::noinline]] double sweep(const Arrays& arrays, size_t count) {
  const double start = omp_get_wtime();
  for (size_t i = 0; i < count; ++i) {
    double sum = 0;
    for (size_t k = 1; k < arrays.size(); ++k) sum += arrays[k][i];
    arrays[0][i] = sum;
  }
  return (omp_get_wtime() - start) * 1e3;
}

}  // namespace

int main(int argc, char** argv) {
  const size_t count = argc == 2 ? strtoul(argv[1], nullptr, 10) * 1024 / sizeof(double) : 0;
  if (count == 0) return fputs("usage: lockstep KIB[-ordinary]\n", stderr), EXIT_FAILURE;
  const omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                     {omp_atk_fallback, omp_atv_null_fb}};
  const omp_allocator_handle_t with = std::string_view(argv[1]).ends_with("-ordinary")
                                          ? omp_default_mem_alloc
                                          : omp_init_allocator(omp_default_mem_space, 2, traits);
  const Arrays ours = make_arrays(count, [=](size_t size) { return omp_alloc(size, with); });
  const Arrays mallocs = make_arrays(count, malloc);
  constexpr size_t kRounds = 15;
  std::array<double, kRounds> our_times{}, their_times{};
  for (size_t round = 0; round < kRounds; ++round) {
    our_times[round] = sweep(ours, count);
    their_times[round] = sweep(mallocs, count);
  }
  std::ranges::sort(our_times);
  std::ranges::sort(their_times);
  printf("ompmem %f\nglibc %f\n", our_times[kRounds / 2], their_times[kRounds / 2]);
}
