// Tells the events of the scene that its argument names. A line that ends in a comment with a name
// is one that the advice must point to.
#include <cstdio>
#include <string_view>

#include "testsuite/ompmem.report/teller.h"

constexpr size_t kMiB = 1 << 20, kTile = 64 << 10;

namespace grid {
char cells[8 * kMiB];
}

namespace {

void copy_arrays() {
  char* block = tell_malloc(16 * kMiB);        // malloc
  tell_copy(block + kMiB, 9 * kMiB, kMalloc);  // most
  tell_copy(block, kMiB, kMalloc);
  for (size_t at = 0; at < sizeof grid::cells; at += kTile)
    tell_copy(grid::cells + at, kTile, kStatic);
  char local[kTile];
  for (int step = 0; step < 64; ++step) tell_copy(local, sizeof local, kStack);  // stack
  tell_copy(block, 2 * kMiB, kNothing);
  tell_copy(block, 8 * kMiB, kPinned);
  tell_region_on_host();  // host
  tell_map(block, 3 * kMiB);
  tell_map(block + 1, 2 * kMiB);
  tell_unmap(block, 3 * kMiB);
  tell_map(block, kMiB);
}

}  // namespace

int main(int, char** arguments) {
  const std::string_view scene = arguments[1];
  if (scene == "arrays" || scene == "rebuilt") copy_arrays();
  if (scene == "rebuilt") return rename(arguments[2], arguments[0]);
  if (scene == "unseen") tell_unseen();
  for (size_t step = 0; step < 2000; ++step) {
    if (scene == "small") tell_copy(grid::cells, kTile - 1, kNothing);
    if (scene == "many") tell_copy(grid::cells + step, kTile, kStatic);
  }
}
