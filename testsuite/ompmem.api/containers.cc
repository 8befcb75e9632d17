// C++ objects live in pinned memory, through a standard container and through the allocate clause.
#include "testsuite/support/pinning.h"

#include <omp.h>

#include <vector>

namespace {

template <typename T>
struct PinnedAllocator {
  using value_type = T;
  T* allocate(size_t count) {
    return static_cast<T*>(omp_aligned_alloc(alignof(T), count * sizeof(T), ompx_pinned_mem_alloc));
  }
  // C++ may leave the allocator out.
  void deallocate(T* block, size_t /*count*/) { omp_free(block); }
};

struct alignas(128) Sample {
  size_t value = 42;
};

void vector_stays_pinned_as_it_grows() {
  std::vector<Sample, PinnedAllocator<Sample>> samples;
  for (size_t i = 0; i < 10000; i++) {
    const bool moves = samples.size() == samples.capacity();
    samples.push_back({i});
    if (!moves) continue;
    CHECK(is_pinned(samples.data(), samples.capacity() * sizeof(Sample)));
    CHECK(is_aligned(samples.data(), alignof(Sample)));
  }
  for (size_t i = 0; i < samples.size(); i++) CHECK_EQ(samples[i].value, i);
}

void private_objects_are_constructed_in_pinned_memory() {
  Sample fresh{1};
  Sample copied{2};
  const omp_allocator_handle_t pinned = ompx_gnu_pinned_mem_alloc;
#pragma omp parallel private(fresh) firstprivate(copied) allocate(pinned : fresh, copied)
  {
    CHECK(fresh.value == 42 && copied.value == 2);
    CHECK(is_pinned(&fresh, sizeof fresh) && is_aligned(&fresh, alignof(Sample)));
    CHECK(is_pinned(&copied, sizeof copied) && is_aligned(&copied, alignof(Sample)));
  }
}

}  // namespace

int main() {
  vector_stays_pinned_as_it_grows();
  private_objects_are_constructed_in_pinned_memory();
  return 0;
}
