// A plugin needs the right version and the required hooks, and none of the optional ones.
// test-backends: mlock
// test-prepare: module full.so mock-plugin.c -DNAME=full
// test-prepare: module minimal.so mock-plugin.c -DNAME=minimal -DWITHOUT_OPTIONAL_HOOKS
// test-prepare: module newer.so mock-plugin.c -DNAME=newer -DVERSION=4711
// test-prepare: module countless.so mock-plugin.c -DNAME=countless -DWITHOUT_COUNT
// test-prepare: module leaky.so mock-plugin.c -DNAME=leaky -DWITHOUT_FREE
// test-prepare: module deviceless.so mock-plugin.c -DNAME=deviceless -DDEVICES=0
// test-prepare: module empty.so empty.c
// test-run: OMPMEM_PLUGIN=$PWD/full.so full
// test-run: OMPMEM_PLUGIN=$PWD/minimal.so minimal.so
// test-run: OMPMEM_QUIET=1 OMPMEM_PLUGIN=$PWD/newer.so unavailable
// test-stderr: 1-2 ^ompmem: .*newer.so
// test-stderr: 1 version.*4711
// test-run: OMPMEM_QUIET=1 OMPMEM_PLUGIN=$PWD/countless.so unavailable
// test-stderr: 1-2 ^ompmem: .*countless.so
// test-run: OMPMEM_QUIET=1 OMPMEM_PLUGIN=$PWD/leaky.so unavailable
// test-stderr: 1-2 ^ompmem: .*leaky.so
// test-run: OMPMEM_QUIET=1 OMPMEM_PLUGIN=$PWD/deviceless.so unavailable
// test-stderr: 1-2 ^ompmem: .*deviceless.so
// test-run: OMPMEM_QUIET=1 OMPMEM_PLUGIN=$PWD/empty.so unavailable
// test-stderr: 1-2 ^ompmem: .*empty.so
#include "testsuite/support/backend_choice.h"

int main(int argc, char** argv) {
  check_backend_is(argument(argc, argv, 1));
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  return 0;
}
