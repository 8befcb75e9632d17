// Pinned memory is fine-grained and not for kernel arguments; USM is SVM where that is supported;
// every GPU may use both. The arguments say what pinned memory and USM must be.
// test-links: unlinked
// test-backends: hsa-sim
// test-run: OMPMEM_SIM_DEVICES=3 fine fine
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_SIM_HSA_CPUS=1 OMPMEM_SIM_HSA_SVM=default fine fine
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_SIM_HSA_SVM=none fine fine
// test-run: OMPMEM_SIM_DEVICES=4 ROCR_VISIBLE_DEVICES=3,1 fine fine
// test-run: OMPMEM_SIM_DEVICES=3 OMPMEM_HSA_COARSE_GRAINED=1 fine coarse
// test-run: OMPMEM_HSA_COARSE_GRAINED=1 OMPMEM_SIM_HSA_SVM=default fine coarse
// test-run: OMPMEM_HSA_COARSE_GRAINED=1 OMPMEM_SIM_HSA_SVM=none fine fine
// test-run: OMPMEM_HSA_COARSE_GRAINED=0 fine fine
// test-run: OMPMEM_SIM_HSA_NO_FINE_POOL=1 absent fine
// test-run: OMPMEM_SIM_HSA_NO_FINE_POOL=1 OMPMEM_SIM_HSA_SVM=none absent absent
// test-run: OMPMEM_SIM_DEVICES=2 OMPMEM_SIM_HSA_BARRED_DEVICE=1 absent fine
#include "testsuite/ompmem.plugin/plugins.h"

static void check_memory(void* memory, enum sim_kind kind, const char* grain) {
  const struct sim_allocation found = sim()->query(memory);
  CHECK(sim_has(sim(), kind, memory, MIB));
  CHECK_EQ(found.flags, equals(grain, "fine") ? SIM_FINE_GRAINED : SIM_COARSE_GRAINED);
  CHECK_EQ(found.accessible, (1U << sim()->device_count()) - 1);
}

int main(int argc, char** argv) {
  const char *pinned = argument(argc, argv, 1), *shared = argument(argc, argv, 2);
  const int devices = open_plugin_of_backend();
  CHECK_EQ(devices, sim()->device_count());
  for (int device = 0; device < devices; device++) {
    CHECK_EQ(HOOK(can_page_lock)(device), !equals(pinned, "absent"));
    CHECK_EQ(HOOK(can_share)(device), !equals(shared, "absent"));
    if (!equals(shared, "absent")) check_memory(share(device, MIB), usm_kind(), shared);
  }
  if (equals(pinned, "absent")) return 0;
  init_device(devices - 1);
  check_memory(pin(MIB), SIM_PINNED, pinned);
  return 0;
}
