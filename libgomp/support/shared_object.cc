#include "libgomp/support/shared_object.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "libgomp/support/shelter.h"

OMPMEM_SHELTERED_FRAMES

namespace ompmem {

const char* own_path() {
  Dl_info self{};
  return dladdr(reinterpret_cast<void*>(&own_path), &self) ? self.dli_fname : "libompmem.so";
}

bool own_directory(char* directory) {
  // The loader noted the origin before the program could change its working directory.
  Dl_info self{};
  void* handle = nullptr;
  char path[PATH_MAX];
  if (!dladdr1(reinterpret_cast<void*>(&own_directory), &self, &handle, RTLD_DL_LINKMAP) ||
      dlinfo(handle, RTLD_DI_ORIGIN, path) != 0)
    return false;
  const size_t length = strlen(path);
  snprintf(path + length, sizeof path - length, "/%s", file_name(self.dli_fname).data());
  // An upgrade may have removed the file under a running job.
  if (!realpath(path, directory)) memcpy(directory, path, sizeof path);
  *strrchr(directory, '/') = '\0';
  return true;
}

}  // namespace ompmem
