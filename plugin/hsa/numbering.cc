// libgomp's gcn plugin numbers the GPUs in the runtime's order, but a newer one skips those whose
// ISA it does not know. It names a GPU only once it has opened it. So the ISAs that it knows are
// read from its constants, which hold each under the name that the runtime uses.
#include <ompmem/plugin.h>

#include "libgomp/support/constants.h"
#include "libgomp/support/shared_object.h"
#include "plugin/hsa/topology.h"

using namespace ompmem;
using namespace ompmem::hsa;

namespace {

// Null if it is not loaded.
const void* hook_of_gcn_plugin() {
  const SharedObject plugin = SharedObject::already_loaded("libgomp-plugin-gcn.so.1");
  void* hook = nullptr;
  if (!plugin) dlerror();  // The program must not find our error there.
  return plugin && plugin.find("GOMP_OFFLOAD_get_type", hook) ? hook : nullptr;
}

bool knows_isa_of(const void* hook, hsa_agent_t gpu) {
  char isa[64] = "";
  return OMPMEM_HSA_TRY(hsa_agent_get_info, gpu, HSA_AGENT_INFO_NAME, isa) &&
         has_constant(hook, isa);
}

}  // namespace

int GOMP_OFFLOAD_match_device(int ordinal, int count) {
  if (count == static_cast<int>(topology.gpu_count)) return ordinal;
  const void* hook = hook_of_gcn_plugin();
  int known = 0, match = -1;
  for (unsigned gpu = 0; hook && gpu < topology.gpu_count; ++gpu)
    if (knows_isa_of(hook, topology.gpus[gpu]) && known++ == ordinal) match = static_cast<int>(gpu);
  return known == count ? match : -1;
}
