// A newer libgomp gives no number to a GPU whose ISA it does not know, and an older one numbers
// them all. With "skipping", the run is about the former. libgomp's own name for a device tells
// which GPU it is, so no two have the same ISA.
// test-backends: hsa-sim
// test-links: linked
// test-needs: gcc
// test-needs: gcn
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ISAS=gfx701,gfx90a skipping
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_ISAS=gfx90a,gfx701 skipping
// test-run: OMPMEM_SIM_DEVICES=4 OMPMEM_SIM_HSA_ISAS=gfx90,gfx908,gfx90a,gfx9060 skipping
// test-run: OMPMEM_SIM_DEVICES=8 OMPMEM_SIM_HSA_ISAS=gfx803,gfx900,gfx902,gfx906,gfx90c,gfx940,gfx942,gfx950
// test-run: OMPMEM_SIM_DEVICES=8 OMPMEM_SIM_HSA_ISAS=gfx1010,gfx1030,gfx1031,gfx1036,gfx1100,gfx1103,gfx1151,gfx1201
#include "testsuite/ompmem.pointers/pointers.h"
#include "testsuite/support/gpu_work.h"

#include <omp.h>
#include <openacc.h>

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

static bool is_device(int gpu, int number) {
  enum { NAME = 0 };
  char isa[64] = "";
  CHECK_EQ(HSA_CALL(hsa_agent_get_info, (uint64_t, int, char*), hsa_agent_of(gpu), NAME, isa), 0);
  return equals(isa, acc_get_property_string(number, acc_device_radeon, acc_property_name));
}

int main(int argc, char** argv) {
  const int count = omp_get_num_devices();
  CHECK(count > 0);
  if (argc > 1 && equals(argv[1], "skipping") && count == sim()->device_count())
    unsupported("this libgomp numbers every GPU");
  CHECK_EQ(ompmem_device_count(), count);
  int next = 0;
  for (int gpu = 0; gpu < sim()->device_count(); gpu++)
    check_gpu(gpu, next < count && is_device(gpu, next) ? next++ : OMPMEM_HOST);
  CHECK_EQ(next, count);
  return 0;
}
