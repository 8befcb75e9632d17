#include "plugin/hsa/location.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "libgomp/support/text.h"

namespace ompmem::hsa {
namespace {

std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

bool exists(const char* path) { return access(path, F_OK) == 0; }

// The second is the GPU driver of WSL.
bool may_have_gpu() { return exists("/dev/kfd") || exists("/dev/dxg"); }

}  // namespace

const char* locate_runtime(char (&room)[PATH_MAX]) {
  const auto lies_in = [&](std::string_view directory, const char* below) {
    snprintf(room, sizeof room, "%.*s%s/%s", OMPMEM_TEXT(directory), below, kSoname);
    return !directory.empty() && exists(room);
  };
  for (std::string_view rest = variable("LD_LIBRARY_PATH"); !rest.empty();
       rest = split(rest, ':').after)
    if (lies_in(split(rest, ':').before, "")) return kSoname;
  if (!may_have_gpu()) return nullptr;
  // Before the system's directories: a distribution's runtime is often older than the GPU.
  for (const std::string_view prefix : {variable("ROCM_PATH"), std::string_view("/opt/rocm")})
    if (lies_in(prefix, "/lib") || lies_in(prefix, "/lib64")) return room;
  return kSoname;
}

}  // namespace ompmem::hsa
