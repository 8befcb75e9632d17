// Which HSA runtime is loaded. The arguments are whether the machine has an AMD GPU, and the
// directory of the copy that must be loaded; "preloaded" is one that the program loads first.
// test-links: without-libgomp
// test-backends: hsa-sim
// test-flags: -rdynamic
// test-prepare: mkdir -p chosen/lib wide/lib64 opt/rocm/lib preloaded on-path
// test-run: LD_LIBRARY_PATH= ROCM_PATH=$PWD/chosen no-gpu none
// test-run: LD_LIBRARY_PATH= ROCM_PATH=$PWD/chosen gpu chosen/lib
// test-run: LD_LIBRARY_PATH= ROCM_PATH=$PWD/wide gpu wide/lib64
// test-run: LD_LIBRARY_PATH= ROCM_PATH=/missing gpu opt/rocm/lib
// test-run: LD_LIBRARY_PATH= ROCM_PATH= gpu opt/rocm/lib
// test-run: LD_LIBRARY_PATH= ROCM_PATH=$PWD/chosen gpu preloaded
// test-run: LD_LIBRARY_PATH= ROCM_PATH=$PWD/chosen no-gpu preloaded
// test-run: LD_LIBRARY_PATH=/missing:$PWD/on-path ROCM_PATH=$PWD/chosen gpu on-path
#include "testsuite/support/backend_choice.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/sendfile.h>

#define RUNTIME "libhsa-runtime64.so.1"

static bool has_gpu;

// The test's directory stands in for the root of /opt.
static const char* pretended(const char* path) {
  return path != NULL && strncmp(path, "/opt/rocm/", strlen("/opt/rocm/")) == 0 ? path + 1 : path;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int access(const char* path, int mode) {
  if (equals(path, "/dev/kfd") || equals(path, "/dev/dxg")) path = has_gpu ? "/" : "/missing";
  return faccessat(AT_FDCWD, pretended(path), mode, 0);
}

void* dlopen(const char* path, int flags) {
  return FUNCTION_IN(RTLD_NEXT, dlopen)(pretended(path), flags);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Copies, since the loader takes two links to one file for the same library.
static void install_runtimes(void) {
  static const char* const directories[] = {"chosen/lib", "wide/lib64", "opt/rocm/lib", "preloaded",
                                            "on-path"};
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/drivers/hsa/.libs/" RUNTIME, setting("TEST_BUILDDIR"));
  const int original = open(path, O_RDONLY);
  const off_t size = lseek(original, 0, SEEK_END);
  for (size_t i = 0; i < COUNT(directories); i++) {
    snprintf(path, sizeof path, "%s/" RUNTIME, directories[i]);
    const int copy = creat(path, 0755);
    CHECK_EQ(sendfile(copy, original, &(off_t){0}, size), size);
    close(copy);
  }
}

int main(int argc, char** argv) {
  has_gpu = equals(argument(argc, argv, 1), "gpu");
  const char* expected = argument(argc, argv, 2);
  install_runtimes();
  if (equals(expected, "preloaded")) open_library("preloaded/" RUNTIME, RTLD_LAZY);
  if (equals(expected, "none")) {
    check_backend_is("mlock");
    CHECK(!is_loaded("libhsa"));
    return 0;
  }
  CHECK(equals(ompmem_pinned_backend(), "hsa"));
  char file[PATH_MAX];
  snprintf(file, sizeof file, "%s/libhsa", expected);
  CHECK(is_loaded(file));
  // Whoever asks for it by name afterwards gets the same one.
  check_backend_is("hsa");
  return 0;
}
