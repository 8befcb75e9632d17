// Scratch that the plugin gave before libgomp was loaded is still the plugin's to clear, copy and
// free, so libgomp never has to open the device.
// test-needs: nvptx
// test-links: without-libgomp
// test-backends: cuda-sim
#include "testsuite/ompmem.pools/support/scratch.h"

#include <omp.h>

int main(void) {
  const size_t size = 100000;
  CHECK(!is_loaded("libgomp.so"));
  ompmem_pool pool = scratch_of(0);
  CHECK_OK(ompmem_pool_reserve(pool, 4 * MIB));
  void* early = take(pool, size);
  fill_anywhere(early, size, 1);

  void* libgomp = open_library(setting("TEST_LIBGOMP"), RTLD_NOW | RTLD_GLOBAL);
  CHECK_EQ(FUNCTION_IN(libgomp, omp_get_num_devices)(), 1);
  CHECK(scratch_of(0) == pool);
  const unsigned retains = sim()->device(0).primary_retains;

  void* cleared = NULL;
  CHECK_OK(ompmem_pool_calloc(pool, 1, size, &cleared));
  CHECK(is_on_device(0, cleared, size) && holds_anywhere(cleared, size, 0));
  CHECK_OK(ompmem_pool_realloc(pool, 8 * MIB, &early));
  CHECK(holds_anywhere(early, size, 1));
  CHECK_OK(ompmem_free(early));
  CHECK_OK(ompmem_free(cleared));
  CHECK_OK(ompmem_pool_trim(pool));

  CHECK_EQ(sim()->device(0).contexts_created, 0);
  CHECK_EQ(sim()->device(0).primary_retains, retains);
  CHECK_EQ(sim()->bytes_copied(SIM_HOST_TO_DEVICE, SIM_PAGEABLE), 0);
  CHECK_EQ(sim()->live(SIM_DEVICE).bytes, 0);
  return 0;
}
