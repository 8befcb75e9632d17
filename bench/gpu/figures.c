// Usage: figures cuda|hsa
// Prints ompmem's figures on that vendor's first GPU as Markdown.
#include "testsuite/support/simulated.h"

#include <ompmem.h>

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"

// libgomp adopts the current context, so there is only one, as exclusive-process mode demands.
static void print_cuda_tables(void) {
  print_application_table();
  cuda_handle context = open_driver();
  CHECK_EQ(cuda.cuCtxSetCurrent(context), 0);
  print_allocation_table();
  print_transfer_table();
  print_kernel_table();
  print_reduction_table();
  print_pinning_table();
}

int main(int argc, char** argv) {
  // A failed check exits without flushing.
  setvbuf(stdout, NULL, _IOLBF, 0);
  const char* vendor = argument(argc, argv, 1);
  if (!equals(ompmem_pinned_backend(), vendor))
    FAIL("ompmem pins with %s, not with %s", ompmem_pinned_backend(), vendor);
  const bool is_cuda = equals(vendor, "cuda");
  is_simulated = is_simulator(is_cuda ? CUDA_LIBRARY : HSA_LIBRARY);

  puts("\n## Figures\n");
  puts(is_simulated ? "The driver is simulated, so each case runs but is not timed."
                    : "Each figure is a median, on GPU 0.");
  (is_cuda ? print_cuda_tables : print_hsa_tables)();
  putchar('\n');
  return 0;
}
