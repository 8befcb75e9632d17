// What target-spy.c records, and the calls that GCC makes for target constructs.
#ifndef OMPMEM_TESTSUITE_MODULES_TARGET_SPY_H
#define OMPMEM_TESTSUITE_MODULES_TARGET_SPY_H

#include "testsuite/support/check.h"

enum { SPIED_ENTRIES = 4 };

struct entries {
  void* addresses[SPIED_ENTRIES];
  size_t sizes[SPIED_ENTRIES];
  unsigned short kinds[SPIED_ENTRIES];
};

struct forwarded {
  int calls;
  size_t count;
  const unsigned short* kinds_array;
  struct entries entries;
};

void GOMP_target_ext(int device, void (*region)(void*), size_t count, void** addresses,
                     size_t* sizes, unsigned short* kinds, unsigned flags, void** depend,
                     void** launch);
void GOMP_target_data_ext(int device, size_t count, void** addresses, size_t* sizes,
                          unsigned short* kinds);
void GOMP_target_update_ext(int device, size_t count, void** addresses, size_t* sizes,
                            unsigned short* kinds, unsigned flags, void** depend);
void GOMP_target_enter_exit_data(int device, size_t count, void** addresses, size_t* sizes,
                                 unsigned short* kinds, unsigned flags, void** depend);

#endif
