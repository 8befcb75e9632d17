// Preloaded behind ompmem, this takes libgomp's place and records what reaches it.
#include "testsuite/modules/target-spy.h"

struct forwarded forwarded;

static void record(size_t count, void** addresses, size_t* sizes, unsigned short* kinds) {
  CHECK_LE(count, SPIED_ENTRIES);
  forwarded.calls++;
  forwarded.count = count;
  forwarded.kinds_array = kinds;
  memcpy(forwarded.entries.addresses, addresses, count * sizeof *addresses);
  memcpy(forwarded.entries.sizes, sizes, count * sizeof *sizes);
  memcpy(forwarded.entries.kinds, kinds, count * sizeof *kinds);
}

#define UNUSED __attribute__((unused))

void GOMP_target_ext(UNUSED int device, UNUSED void (*region)(void*), size_t count,
                     void** addresses, size_t* sizes, unsigned short* kinds, UNUSED unsigned flags,
                     UNUSED void** depend, UNUSED void** launch) {
  record(count, addresses, sizes, kinds);
}

void GOMP_target_data_ext(UNUSED int device, size_t count, void** addresses, size_t* sizes,
                          unsigned short* kinds) {
  record(count, addresses, sizes, kinds);
}

void GOMP_target_update_ext(UNUSED int device, size_t count, void** addresses, size_t* sizes,
                            unsigned short* kinds, UNUSED unsigned flags, UNUSED void** depend) {
  record(count, addresses, sizes, kinds);
}

void GOMP_target_enter_exit_data(UNUSED int device, size_t count, void** addresses, size_t* sizes,
                                 unsigned short* kinds, UNUSED unsigned flags,
                                 UNUSED void** depend) {
  record(count, addresses, sizes, kinds);
}
