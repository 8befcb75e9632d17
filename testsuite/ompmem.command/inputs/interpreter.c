// Like Python, it can start programs and has no OpenMP. It prints the kinds of a block from before
// it opened its argument, and of one from after.
#include "testsuite/support/usm.h"

static const char* kind_of(void* block) {
  return is_usm(block, MIB) ? "usm" : is_pinned(block, MIB) ? "pinned" : "plain";
}

int main(int argc, char** argv) {
  if (argc > 2) return execv(argv[2], argv + 2);
  void* before = malloc(MIB);
  open_library(argv[1], RTLD_NOW);
  void* after = malloc(MIB);
  open_library(CUDA_LIBRARY, RTLD_NOW);
  printf("%s %s\n", kind_of(before), kind_of(after));
  free(before);
  free(after);
  return 0;
}
