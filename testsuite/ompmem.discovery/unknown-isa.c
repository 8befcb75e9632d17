// A newer libgomp gives no number to a GPU whose ISA it does not know, and an older one numbers
// them all. The arguments are the runtime's GPUs that libgomp's devices are.
// test-backends: hsa-sim
// test-links: linked
// test-prepare: mock_gcn
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ISAS=gfx1103,gfx90a MOCK_GCN_SKIPS=1 1
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ISAS=gfx90a,gfx1103 MOCK_GCN_SKIPS=1 0
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_HSA_ISAS=gfx90,gfx908,gfx942,gfx90a MOCK_GCN_SKIPS=1 1 3
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ISAS=gfx1103,gfx90a 0 1
#include "testsuite/ompmem.pointers/pointers.h"
#include "testsuite/support/gpu_work.h"

#include <omp.h>

static int allocate_from_first_pool(uint64_t pool, void* memory) {
  enum { STOP = 1 };
  CHECK_EQ(HSA_CALL(hsa_amd_memory_pool_allocate, (uint64_t, size_t, uint32_t, void*), pool, PAGE,
                    0, memory),
           0);
  return STOP;
}

static char* memory_of(int gpu) {
  char* memory = NULL;
  HSA_CALL(hsa_amd_agent_iterate_memory_pools, (uint64_t, int (*)(uint64_t, void*), void*),
           hsa_agent_of(gpu), allocate_from_first_pool, &memory);
  return memory;
}

static void check_gpu(int gpu, int number) {
  char *memory = memory_of(gpu), *pinned = allocate(OMPMEM_KIND_PINNED, OMPMEM_HOST, PAGE);
  CHECK_EQ(query(memory).kind, OMPMEM_KIND_DEVICE);
  CHECK_EQ(query(memory).device, number);
  if (number == OMPMEM_HOST) {
    SUCCEEDS(ompmem_copy(memory, filled(map_pages(1), PAGE, gpu + 1), PAGE));
    SUCCEEDS(ompmem_copy(pinned, memory, PAGE));
    CHECK(holds(pinned, PAGE, gpu + 1));
    return;
  }
  char* shared = allocate(OMPMEM_KIND_USM, number, PAGE);
  SUCCEEDS(ompmem_advise(shared, PAGE, OMPMEM_ADVICE_PREFERRED_LOCATION, number));
  CHECK_EQ(sim()->query(shared).device, gpu);
}

int main(int argc, char** argv) {
  require_device();
  CHECK_EQ(omp_get_num_devices(), argc - 1);
  CHECK_EQ(ompmem_device_count(), argc - 1);
  for (int gpu = 0, next = 0; gpu < sim()->device_count(); gpu++) {
    const bool has_number = next < argc - 1 && atoi(argv[next + 1]) == gpu;
    check_gpu(gpu, has_number ? next++ : OMPMEM_HOST);
  }
  return 0;
}
