// The mappings behind driver memory.

#ifndef OMPMEM_TESTSUITE_DRIVERS_COMMON_PAGES_H
#define OMPMEM_TESTSUITE_DRIVERS_COMMON_PAGES_H

#include <cstddef>
#include <cstdint>

namespace sim {

size_t page_size();
uintptr_t page_floor(uintptr_t address);
uintptr_t page_ceiling(uintptr_t address);

// Maps writable pages that cover `size` bytes, hold no zero byte, do not start on a 2 MiB boundary
// and are absent from a forked child.  Returns 0 on failure.
uintptr_t map_dirty_pages(size_t size);

// These act on every page that the range touches.
void unmap_pages(uintptr_t address, size_t size);
void set_accessible(uintptr_t address, size_t size, bool accessible);
bool is_mapped(uintptr_t address, size_t size);
bool is_writable(uintptr_t address);

// A device's address for the range.  It is valid for nothing, and continues no earlier one.  Call
// with the state locked.
uintptr_t new_alias(uintptr_t address, size_t size);

}  // namespace sim

#endif
