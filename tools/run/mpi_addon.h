// The choice of libompmem-mpi for a program.
#pragma once

#include <filesystem>

namespace ompmem::tools {

// The installed add-on that was built for the MPI that the binary loads. Empty if it needs none, or
// after a notice that it uses another MPI.
std::filesystem::path mpi_addon_for(const std::filesystem::path& binary);

}  // namespace ompmem::tools
