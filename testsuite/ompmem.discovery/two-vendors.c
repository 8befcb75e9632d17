// Plugins come from beside the library. Of two capable ones the first by name wins, with a notice,
// and one that is unusable hides neither.
// test-backends: mlock
// test-prepare: cp "$TEST_LIBDIR/libompmem.so" .
// test-prepare: module libompmem-plugin-yellow.so mock-plugin.c -DNAME=yellow
// test-prepare: module libompmem-plugin-red.so mock-plugin.c -DNAME=red
// test-prepare: module libompmem-plugin-deviceless.so mock-plugin.c -DNAME=deviceless -DDEVICES=0
// test-prepare: module libompmem-plugin-leaky.so mock-plugin.c -DNAME=leaky -DWITHOUT_FREE
// test-prepare: module libompmem-plugin-newer.so mock-plugin.c -DNAME=newer -DVERSION=4711
// test-stderr: 0-1 ^ompmem: .*newer
// test-run: LD_PRELOAD=$PWD/libompmem.so OMPMEM_PLUGIN=auto red
// test-stderr: 1 ^ompmem: .*(red.*yellow|yellow.*red)
// test-run: LD_PRELOAD=$PWD/libompmem.so OMPMEM_PLUGIN=auto OMPMEM_QUIET=1 red
// test-run: LD_PRELOAD=$PWD/libompmem.so OMPMEM_PLUGIN=yellow yellow
// test-run: LD_PRELOAD=./libompmem.so OMPMEM_PLUGIN=yellow yellow
#include "testsuite/support/backend_choice.h"

int main(int argc, char** argv) {
  // Plugins must be found even if the library came by a relative path that no longer holds.
  CHECK_EQ(chdir("/"), 0);
  check_backend_is(argument(argc, argv, 1));
  return 0;
}
