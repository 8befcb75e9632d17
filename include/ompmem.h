/* What ompmem offers beyond the OpenMP routines of <omp.h>. */
#ifndef OMPMEM_H
#define OMPMEM_H

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the loaded library, such as "0.1.0". */
const char* ompmem_version(void);

/* What pins this process's memory: a plugin's name such as "cuda", "mlock" when no device is
   capable, or "unavailable" when OMPMEM_PLUGIN cannot be met. Like a first pinned request, the
   call settles the choice of device. The text stays valid for the life of the process. */
const char* ompmem_pinned_backend(void);

#ifdef __cplusplus
}
#endif

#endif
