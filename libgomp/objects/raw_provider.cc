#include "libgomp/objects/raw_provider.h"

#include <cstring>

#include "libgomp/device/memory.h"
#include "libgomp/linux/provider.h"
#include "libgomp/pool/page_map.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem::objects {

using pool::Outcome;

pool::Policy RawProvider::policy() {
  pool::Policy policy = linux::policy_for(nature().kind != OMPMEM_KIND_PAGEABLE);
  policy.granule = is_nested_ ? pool::kLargestSmall : pool::kPageSize;
  policy.multiple = std::max(policy.multiple, policy.granule);
  policy.affords_huge_pages = false;
  return policy;
}

size_t RawProvider::piece_size(size_t size, size_t alignment, bool nested, bool padded) {
  return std::max(size + (nested || padded ? alignment : 0),
                  nested ? pool::kLargestSmall + pool::kPageSize : 0);
}

// The page map has room for one heap per page. Another heap's large block has only its first page
// entered, so a chunk can lie in the rest of it.
Outcome RawProvider::acquire(pool::Region& region, size_t size, size_t alignment, bool) {
  Piece* piece = metadata::create<Piece>();
  ompmem_status status = piece ? OMPMEM_SUCCESS : fail_for_metadata();
  while (status == OMPMEM_SUCCESS) {
    const bool nested = is_nested_, padded = nested || needs_padding_;
    piece->size = piece_size(size, alignment, nested, padded);
    if ((status = take(piece->size, alignment, piece->memory))) break;
    char* const memory = static_cast<char*>(piece->memory);
    char* const base = memory + (padded ? padding(memory + 1, alignment) + 1 : 0);
    const bool is_taken = pool::page_map::span_of(base) != nullptr;
    if (is_aligned(base, alignment) && !is_taken) {
      region = {.base = base, .size = size, .origin = piece};
      if (nature().is_host_accessible()) sanitizers::add_root(base, size);
      const Lock lock(mutex);
      pieces_.push_back(piece);
      return Outcome::kDone;
    }
    (is_taken ? is_nested_ : needs_padding_) = true;
    if (!(status = give(piece->memory, piece->size)) && nested)
      status = fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                    "the provider gave %p, which a pool is using; give each byte out once",
                    piece->memory);
  }
  metadata::destroy(piece);
  return status == OMPMEM_ERROR_OUT_OF_MEMORY ? Outcome::kNoMemory : Outcome::kError;
}

bool RawProvider::release(const pool::Region& region) {
  auto* piece = static_cast<Piece*>(region.origin);
  {
    const Lock lock(mutex);
    pieces_.remove(piece);
  }
  const bool is_root = nature().is_host_accessible();
  if (is_root) sanitizers::remove_root(region.base, region.size);
  if (!piece->memory || give(piece->memory, piece->size) == OMPMEM_SUCCESS) {
    metadata::destroy(piece);
    return true;
  }
  if (is_root) sanitizers::add_root(region.base, region.size);
  const Lock lock(mutex);
  pieces_.push_back(piece);
  return false;
}

void RawProvider::give_all() {
  for (;;) {
    Piece next{};
    {
      const Lock lock(mutex);
      Piece* piece = pieces_.front();
      while (piece && !piece->memory) piece = List<Piece>::next(piece);
      if (!piece) return;
      next = *piece;
      piece->memory = nullptr;
    }
    give(next.memory, next.size);
  }
}

bool RawProvider::zero(void* memory, size_t size) {
  if (!nature().is_host_accessible()) return !device::memory::zero(nature().device, memory, size);
  memset(memory, 0, size);
  return true;
}

bool RawProvider::copy(void* to, const void* from, size_t size) {
  if (!nature().is_host_accessible()) return !device::memory::copy(nature().device, to, from, size);
  memcpy(to, from, size);
  return true;
}

void RawProvider::disown(pool::Region& region) {
  static_cast<Piece*>(region.origin)->memory = nullptr;
}

}  // namespace ompmem::objects
