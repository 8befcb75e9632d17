// Where the main thread's stack lies.
#pragma once

#include <span>

namespace ompmem::os {

// As far as it has grown, with the arguments and the environment. It never shrinks. Finding out
// that it has not grown below `known` takes one system call.
std::span<char> main_stack(char* known = nullptr);

}  // namespace ompmem::os
