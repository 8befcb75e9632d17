// Dropping a matched message, so that its sender can finish.
#pragma once

#include <mpi.h>

namespace ompmem::mpi {

// Needs addresses for all of the message, but little memory. Without them it truncates the message.
int discard(MPI_Comm comm, MPI_Message& message, MPI_Count bytes, MPI_Status* status);

}  // namespace ompmem::mpi
