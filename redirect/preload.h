// What `ompmem run` tells libompmem-redirect.so, in the environment.
#pragma once

namespace ompmem::redirect {

inline constexpr char kModeVariable[] = "OMPMEM_RUN_MODE";  // pinned or unified

// PID:PATH of the program that was named. What it becomes by exec has only the first in common.
inline constexpr char kProgramVariable[] = "OMPMEM_RUN_PROGRAM";

// Set by an OpenMP program to its own path, so that the helpers that it starts are left alone.
inline constexpr char kOwnerVariable[] = "OMPMEM_RUN_OWNER";

}  // namespace ompmem::redirect
