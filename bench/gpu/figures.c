// Prints ompmem's figures on the first NVIDIA GPU as Markdown.
#include "testsuite/support/check.h"

#include <ompmem.h>

#include "bench/gpu/driver.h"
#include "bench/gpu/meter.h"
#include "bench/gpu/tables.h"

int main(void) {
  // A failed check exits without flushing.
  setvbuf(stdout, NULL, _IOLBF, 0);
  char card[256];
  cuda_handle context = open_driver(card, sizeof card);
  int version = 0;
  CHECK_EQ(cuda.cuDriverGetVersion(&version), 0);
  if (!equals(ompmem_pinned_backend(), "cuda")) {
    FAIL("ompmem pins with %s, not with the CUDA driver", ompmem_pinned_backend());
  }

  printf("\n## %s, CUDA driver %d.%d\n\n", card, version / 1000, version % 1000 / 10);
  puts(is_simulated() ? "The driver is simulated, so these are counts of driver calls, not times."
                      : "Each figure is a median.");

  CHECK_EQ(cuda.cuCtxSetCurrent(context), 0);
  print_allocation_table();
  print_pinning_table();

  // libgomp would adopt a current context. Most programs have none, and get a separate one.
  CHECK_EQ(cuda.cuCtxSetCurrent(NULL), 0);
  print_transfer_table();
  putchar('\n');
  return 0;
}
