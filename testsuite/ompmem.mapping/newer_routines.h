// The device routines that an older GCC's omp.h lacks, and that ompmem provides all the same.
#ifndef OMPMEM_TESTSUITE_MAPPING_NEWER_ROUTINES_H
#define OMPMEM_TESTSUITE_MAPPING_NEWER_ROUTINES_H

#include "testsuite/support/allocators.h"

// Weak, as a preloaded ompmem is not there at the link.
#define NEWER __attribute__((weak))

#if __GNUC__ < 13
NEWER int omp_target_is_accessible(const void*, size_t, int);
NEWER void* omp_get_mapped_ptr(const void*, int);
NEWER int omp_target_memcpy_async(void*, const void*, size_t, size_t, size_t, int, int, int,
                                  omp_depend_t*);
NEWER int omp_target_memcpy_rect_async(void*, const void*, size_t, int, const size_t*,
                                       const size_t*, const size_t*, const size_t*, const size_t*,
                                       int, int, int, omp_depend_t*);
#endif

#if __GNUC__ < 16
NEWER void* omp_target_memset(void*, int, size_t, int);
NEWER void* omp_target_memset_async(void*, int, size_t, int, int, omp_depend_t*);
#endif

#endif
