// `ompmem run` preloads this library for one program. Its children may use another MPI, or none.
#include <cstdlib>

namespace {

[[gnu::constructor]] void leave_out_of_children() {
  constexpr char kWithoutUs[] = "OMPMEM_RUN_CHILD_PRELOAD";
  const char* const list = secure_getenv(kWithoutUs);
  if (list && setenv("LD_PRELOAD", list, 1) == 0) unsetenv(kWithoutUs);
}

}  // namespace
