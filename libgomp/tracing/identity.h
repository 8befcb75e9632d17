// Which process a table or a trace is of, and its clock.
#pragma once

#include "libgomp/tracing/format.h"

namespace ompmem::tracing::identity {

// When `ompmem run --trace` began, in nanoseconds since 1970.
inline constexpr char kRunStartVariable[] = "OMPMEM_RUN_START";

void start();
void start_in_child();

// Nanoseconds since the start; never 0.
uint64_t elapsed();

// What the launcher has put in the environment, or kNoRank.
int rank();

// Whether a trace is of this run and must stay: another process's, or this one's before an exec.
bool is_of_this_run(const format::Header& header);

// All but what pins memory, and the lock limit.
void describe(format::Header& header);

}  // namespace ompmem::tracing::identity
