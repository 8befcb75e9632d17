// Shared by the small programs that compiler.exp builds.
#ifndef OMPMEM_TESTSUITE_MODES_EXPECT_H
#define OMPMEM_TESTSUITE_MODES_EXPECT_H

#ifdef __cplusplus
extern "C" {
#endif

enum { PROBE_SIZE = 1 << 20 };

void expect_mode(void* block, __SIZE_TYPE__ size);
void* block_from_library(void);

#ifdef __cplusplus
}
#endif

#endif
