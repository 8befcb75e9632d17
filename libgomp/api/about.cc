// The library, its devices and its errors.
#include "libgomp/device/table.h"
#include "libgomp/support/entry_scope.h"
#include "libgomp/support/export.h"
#include "libgomp/support/last_error.h"
#include "libgomp/target.h"

using namespace ompmem;

OMPMEM_EXPORT const char* ompmem_version() { return PACKAGE_VERSION; }

OMPMEM_EXPORT const char* ompmem_pinned_backend() {
  const EntryScope entry;
  return page_locker().name();
}

OMPMEM_EXPORT int ompmem_device_count() {
  const EntryScope entry;
  return device::gpu_count();
}

OMPMEM_EXPORT const char* ompmem_status_name(ompmem_status status) { return name_of(status); }

OMPMEM_EXPORT const char* ompmem_last_error() { return last_error_text(); }

OMPMEM_EXPORT int ompmem_last_driver_error() { return last_driver_code(); }

OMPMEM_EXPORT ompmem_status ompmem_set_error(ompmem_status status, int driver_error,
                                             const char* text) {
  const EntryScope entry;
  return fail_with_code(status, driver_error, "%s", text ? text : name_of(status));
}
