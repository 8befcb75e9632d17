// A CUDA driver that lacks a function loses only what needs it. The test renames two in a copy.
// test-links: unlinked
// test-backends: cuda-sim
// test-prepare: LC_ALL=C sed 's/cuCtxGetId/cuCtxGetXx/g; s/cuStreamGetCtx/cuStreamGetXxx/g' "$TEST_BUILDDIR/drivers/cuda/.libs/libcuda.so.1" >old-driver.so
// test-run: $PWD/old-driver.so
#include "testsuite/ompmem.plugin/plugins.h"

int main(int argc, char** argv) {
  open_library(argument(argc, argv, 1), RTLD_LAZY);
  CHECK_EQ(open_plugin_of_backend(), 1);
  init_device(0);
  CHECK(HOOK(page_locked_host_free)(pin(MIB)) && HOOK(usm_free)(0, share(0, MIB)));

  void* context = primary_context(0);
  struct ompmem_plugin_marker marker;
  CHECK(!HOOK(mark_stream)(0, new_stream(context), &marker) &&
        blames("too old for cuStreamGetCtx"));

  char byte = 0;
  enter_context(context);
  sim()->submit(0, &byte, 1, 1);
  marker = mark(0);
  CHECK(!is_reached(&marker) && HOOK(fence)(0, &context, 1) && byte == 1 && is_reached(&marker));
  // Such a driver cannot tell that a kept event has died in a reset.
  CHECK_EQ(sim()->call_count("cuEventDestroy"), 1);

  marker = mark(0);
  leave_context();
  CHECK_EQ(CUDA_CALL(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
  CHECK(is_reached(&marker) && HOOK(fence)(0, &context, 1));
  return 0;
}
