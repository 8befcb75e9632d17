// A target region uses vectors of vectors through their own members.
// test-flags: -foffload-memory=unified
// test-links: linked
// test-needs: nvptx
// test-backends: mlock cuda-*
#include "testsuite/ompmem.modes/support/launches.h"

#include <vector>

using Table = std::vector<std::vector<int>>;

static void increment(Table* table) {
#pragma omp target
  for (std::vector<int>& row : *table) {
    for (int& cell : row) cell++;
  }
}

int main() {
  constexpr int kRows = 20;
  auto* table = new Table;
  for (int rows = 1; rows <= kRows; rows++) {
    table->emplace_back(rows * rows * 10, 0);
    CHECK(is_shared(table->back().data(), table->back().size() * sizeof(int)));
    increment(table);
    check_kernel_got_without_copies(table);
  }
  for (int row = 0; row < kRows; row++) {
    for (const int cell : (*table)[row]) CHECK_EQ(cell, kRows - row);
  }
  delete table;
  return 0;
}
