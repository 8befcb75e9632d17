// Says what MPI_Alloc_mem gives, as the simulated driver sees it. An argument is a command to run.
#include "testsuite/support/pinning.h"

#include <mpi.h>

int main(int argc, char** argv) {
  if (argc > 1) CHECK_EQ(system(argv[1]), 0);
  void* block = NULL;
  MPI_Init(NULL, NULL);
  MPI_Alloc_mem(MIB, MPI_INFO_NULL, &block);
  puts(sim_driver() != NULL && is_pinned(block, MIB) ? "pinned" : "plain");
  MPI_Free_mem(block);
  return MPI_Finalize();
}
