// Like Python with NumPy: one module makes an array, and a later one offloads it.
#include "testsuite/ompmem.modes/support/arrays.h"

int main(int argc, char** argv) {
  if (argc > 1) return execv(argv[1], argv + 1);
  void* arrays = open_library("./arrays.so", RTLD_NOW);
  char* array = FUNCTION_IN(arrays, library_zeroes)(MIB);
  FUNCTION_IN(open_library("./counts.so", RTLD_NOW), library_increment)(array, MIB);
  CHECK(holds(array, MIB, 1));
  puts(is_usm(array, MIB) ? "usm" : is_pinned(array, MIB) ? "pinned" : "plain");
  FUNCTION_IN(arrays, library_free)(array);
  return 0;
}
