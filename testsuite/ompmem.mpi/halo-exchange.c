// The example's solver gives one answer on 1 and 4 ranks, and each rank opens only its own GPU.
// test-needs: mpi
// test-needs: nvptx
// test-links: linked
// test-backends: mlock cuda-sim
// test-run: OMP_NUM_THREADS=1 OMPMEM_SIM_DEVICES=4 compare
// test-ranks: 4
// test-run: OMP_NUM_THREADS=1 whole
// test-ranks: 1
// test-backends: mlock
#include "testsuite/ompmem.mpi/support/ranks.h"
#include "testsuite/support/pinning.h"

#define main example_main
#include "examples/halo_exchange.c"  // NOLINT(bugprone-suspicious-include)
#undef main

int main(int argc, char** argv) {
  if (equals(argument(argc, argv, 1), "whole")) return example_main(argc, argv);
  enum { SIDE = 8 };
  start_ranks(MPI_THREAD_SINGLE);
  choose_gpu();
  const struct answer shared = solve(SIDE, MPI_COMM_WORLD);
  if (rank == 0) {
    const struct answer alone = solve(SIDE, MPI_COMM_SELF);
    CHECK_EQ(shared.steps, alone.steps);
    CHECK(shared.mean == alone.mean);
    // The plate's four rotations add up to one that is at 1 everywhere.
    CHECK(shared.mean > 0.249 && shared.mean < 0.25);
  }
  MPI_Comm node;
  int place = -1;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &place);
  for (int device = 0; on_simulator() && device < rank_count; device++) {
    const struct sim_device use = sim()->device(device);
    CHECK_EQ(use.primary_retains + use.contexts_created > 0, device == place);
  }
  return MPI_Finalize();
}
