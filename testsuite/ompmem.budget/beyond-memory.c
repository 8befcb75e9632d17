// A pinned request that cannot fit in memory is refused without being attempted.
// test-links: linked
// test-backends: mlock *-sim
// test-stderr: 1 ^ompmem: cannot pin .*memory.*too little of it is left
#include "testsuite/support/allocators.h"
#include "testsuite/support/driver_calls.h"

#include <sys/sysinfo.h>

int main(void) {
  struct sysinfo machine;
  CHECK_EQ(sysinfo(&machine), 0);
  // An attempt would end at this limit, with another message, and not at the OOM killer.
  limit_pinned_memory(4 * MIB);
  CHECK(grants(ompx_pinned_mem_alloc, 100));
  if (on_simulator()) sim()->reset_counts();
  CHECK(!grants(ompx_pinned_mem_alloc, machine.totalram * machine.mem_unit));
  if (on_simulator()) CHECK_EQ(sim()->call_count(call_to("pin")), 0);
  CHECK(is_pinned(omp_alloc(MIB, ompx_pinned_mem_alloc), MIB));
  return 0;
}
