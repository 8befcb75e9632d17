// Under `requires unified_shared_memory`, objects and lambdas may point to the stack.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-needs: nvptx
// test-backends: cuda-*
#include "testsuite/ompmem.modes/support/modes.h"

#include <array>
#include <memory>
#include <vector>

#pragma omp requires unified_shared_memory

namespace {

struct View {
  int* items;
  size_t count;

  void add(int amount) {
#pragma omp target
    for (size_t i = 0; i < count; ++i) items[i] += amount;
  }
};

template <class Body>
void on_device(Body body) {
#pragma omp target
  body();
}

void check(int* items, size_t count) {
  View{items, count}.add(1);
  CHECK(is_pinned(items, 1) || is_usm(items, 1) || on_real_gpu());
  std::make_unique<View>(View{items, count})->add(2);
  on_device([=] { items[count - 1] += 4; });
  CHECK(items[0] == 3 && items[count - 1] == 7);
}

}  // namespace

int main() {
  std::array<int, 100> on_stack{};
  static std::array<int, 100> in_static_data;
  std::vector<int> on_heap(100);
  for (int* items : {on_stack.data(), in_static_data.data(), on_heap.data()}) check(items, 100);
  if (on_simulator()) CHECK_EQ(sim()->launch_count(), 9);
  return 0;
}
