// A wrong free stops the program, where the pool can see it without slowing the fast path.
#pragma once

#include "libgomp/support/message.h"

namespace ompmem::pool {

[[noreturn, gnu::cold, gnu::noinline]] inline void stop_at_double_free(const void* block) {
  abort_with("double free of the block at %p; free each block once", block);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void stop_at_stray_pointer(const void* pointer) {
  abort_with(
      "%p is not the start of a live block: it points into the middle of one, or this is a double "
      "free; pass the address that the allocation returned, once",
      pointer);
}

}  // namespace ompmem::pool
