// libgomp's gcn plugin numbers the GPUs in the runtime's order, but a newer one skips those whose
// ISA it does not know. It names a GPU only once it has opened it. So the ISAs that it knows are
// read from its constants, which hold each under the name that the runtime uses.
#include <link.h>
#include <ompmem/plugin.h>

#include <cstring>
#include <span>

#include "libgomp/support/shared_object.h"
#include "plugin/hsa/topology.h"

using namespace ompmem;
using namespace ompmem::hsa;

namespace {

// Null if it is not loaded.
const char* image_of_gcn_plugin() {
  const SharedObject plugin = SharedObject::already_loaded("libgomp-plugin-gcn.so.1");
  void* hook = nullptr;
  Dl_info place{};
  if (!plugin) dlerror();  // The program must not find our error there.
  return plugin && plugin.find("GOMP_OFFLOAD_get_type", hook) && dladdr(hook, &place)
             ? static_cast<const char*>(place.dli_fbase)
             : nullptr;
}

bool has_constant(const char* image, const char* text) {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(image);
  const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(image + header->e_phoff);
  for (const ElfW(Phdr) & segment : std::span(segments, header->e_phnum))
    if (segment.p_type == PT_LOAD && (segment.p_flags & (PF_R | PF_W)) == PF_R &&
        memmem(image + segment.p_vaddr, segment.p_filesz, text, strlen(text) + 1))
      return true;
  return false;
}

bool knows_isa_of(const char* image, hsa_agent_t gpu) {
  char isa[64] = "";
  return OMPMEM_HSA_TRY(hsa_agent_get_info, gpu, HSA_AGENT_INFO_NAME, isa) &&
         has_constant(image, isa);
}

}  // namespace

int GOMP_OFFLOAD_match_device(int ordinal, int count) {
  if (count == static_cast<int>(topology.gpu_count)) return ordinal;
  const char* image = image_of_gcn_plugin();
  int known = 0, match = -1;
  for (unsigned gpu = 0; image && gpu < topology.gpu_count; ++gpu)
    if (knows_isa_of(image, topology.gpus[gpu]) && known++ == ordinal)
      match = static_cast<int>(gpu);
  return known == count ? match : -1;
}
