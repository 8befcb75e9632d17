// Arrays of three kinds go to the device: the program's, a static one, and one on the stack.
#include <array>

constexpr int kItems = 1 << 19;
std::array<int, kItems> static_field;

static void increment(int* items) {
#pragma omp target map(items[:kItems])
  for (int i = 0; i < kItems; i++) items[i]++;
}

int main() {
  int* const on_heap = new int[kItems]();  // traced
  std::array<int, kItems> on_stack{};
  for (int* items : {on_heap, on_heap, static_field.data(), on_stack.data()}) increment(items);
  const bool is_right = on_heap[1] == 2 && static_field[1] == 1 && on_stack[1] == 1;
  delete[] on_heap;
  return !is_right;
}
