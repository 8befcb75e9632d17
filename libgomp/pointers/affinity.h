#pragma once

#include <ompmem.h>

#include <span>

namespace ompmem::pointers {

// ompmem_alloc_near. On failure the results stay as they are.
ompmem_status allocate_near(size_t size, std::span<const ompmem_range> data, int preferred,
                            const void* caller, void*& block, int& device);

}  // namespace ompmem::pointers
