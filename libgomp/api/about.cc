#include "libgomp/support/export.h"
#include "libgomp/target.h"

OMPMEM_EXPORT const char* ompmem_version() { return PACKAGE_VERSION; }

OMPMEM_EXPORT const char* ompmem_pinned_backend() { return ompmem::page_locker().name(); }
