#include "libgomp/os/stacks.h"

#include <sys/auxv.h>

#include <cstring>

#include "libgomp/os/mapping.h"
#include "libgomp/support/process.h"

namespace ompmem::os {

// The kernel keeps a gap below it, so it ends where the mapped pages do.
std::span<char> main_stack(char* known) {
  const KeepErrno keep;
  const size_t page = system_page_size();
  char* end = reinterpret_cast<char*>(align_up(getauxval(AT_RANDOM), page));
  // The loader may have put another name there, if it was run as a program.
  if (const auto name = reinterpret_cast<char*>(getauxval(AT_EXECFN)); name >= end - page)
    end = reinterpret_cast<char*>(align_up(address_of(name + strlen(name) + 1), page));
  char* begin = known ? known : end;
  size_t step = page;
  for (; is_mapped(begin - step, step); step *= 2) begin -= step;
  while ((step /= 2) >= page)
    if (is_mapped(begin - step, step)) begin -= step;
  return {begin, end};
}

}  // namespace ompmem::os
