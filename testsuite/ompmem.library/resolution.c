// Programs run on the library under test and on their own compiler's libgomp.
#include "testsuite/support/check.h"

#include <omp.h>
#include <ompmem.h>
#include <sys/stat.h>

static bool is_defined_in(const char* symbol, const char* path) {
  Dl_info definition;
  struct stat loaded, expected;
  CHECK(dladdr(find_symbol(RTLD_DEFAULT, symbol), &definition) != 0);
  CHECK(stat(definition.dli_fname, &loaded) == 0 && stat(path, &expected) == 0);
  return loaded.st_dev == expected.st_dev && loaded.st_ino == expected.st_ino;
}

int main(void) {
  CHECK_EQ(omp_get_num_threads(), 1);
  CHECK(is_defined_in("omp_get_num_threads", setting("TEST_LIBGOMP")));
  CHECK_EQ(chdir(setting("TEST_LIBDIR")), 0);
  CHECK(is_defined_in("omp_alloc", "libompmem.so"));
  CHECK(is_defined_in("GOMP_alloc", "libompmem.so"));

  const char* version = FUNCTION_IN(RTLD_DEFAULT, ompmem_version)();
  CHECK(strchr(version, '.') != NULL && strspn(version, "0123456789.") == strlen(version));
  return 0;
}
