// Starts the mode before the module's own constructors. It is compiled once for each mode.
#include "redirect/redirect.h"

using ompmem::openmp::Mode;
using ompmem::openmp::Redirect;

#ifdef OMPMEM_UNIFIED
#define MARKER __ompmem_needs_foffload_memory_unified_at_link
#define MODE Mode::kUnified
#else
#define MARKER __ompmem_needs_foffload_memory_pinned_at_link
#define MODE Mode::kPinned
#endif

extern "C" {

extern const Mode __ompmem_linked_mode = MODE;

// Every object compiled with the flag refers to this, so that a link without it fails.
void MARKER() {
  ompmem::redirect::redirect_own_calls();
  if (__ompmem_start_executable) __ompmem_start_executable();
  ompmem_mode_start(MODE, Redirect::kNotInExecutable);
}
}

[[gnu::used, gnu::section(".init_array.00000")]] static void (*const first_constructor)() = MARKER;
