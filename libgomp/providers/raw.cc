#include "libgomp/providers/raw.h"

#include "libgomp/os/mapping.h"
#include "libgomp/pool/page_map.h"
#include "libgomp/providers/policy.h"
#include "libgomp/support/sanitizers.h"

namespace ompmem::providers {

pool::Policy RawProvider::policy() {
  pool::Policy policy = policy_for(!kind_.is_pageable());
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
Failure RawProvider::acquire(pool::Region& region, size_t size, size_t alignment, bool) {
  Piece* piece = metadata::create<Piece>();
  Failure failure = piece ? Failure{} : kNoRecords;
  while (!failure) {
    const bool nested = is_nested_, padded = nested || needs_padding_;
    piece->size = piece_size(size, alignment, nested, padded);
    if ((failure = take(piece->size, alignment, piece->memory))) break;
    char* const memory = static_cast<char*>(piece->memory);
    char* const base = memory + (padded ? padding(memory + 1, alignment) + 1 : 0);
    const bool is_taken = pool::page_map::span_of(base) != nullptr;
    if (is_aligned(base, alignment) && !is_taken) {
      region = {.base = base, .size = size, .origin = piece};
      if (padding_for(size, alignment) != 0) region.padding = piece->size - size;
      if (kind_.is_host_accessible()) sanitizers::add_root(base, size);
      keep(piece);
      return {};
    }
    (is_taken ? is_nested_ : needs_padding_) = true;
    if ((failure = give(piece->memory, piece->size)))
      keep(std::exchange(piece, nullptr));  // For give_all().
    else if (nested)
      failure = fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                     "the provider gave %p, which a pool is using; give each byte out once",
                     piece->memory);
  }
  metadata::destroy(piece);
  return failure;
}

Failure RawProvider::release(const pool::Region& region) {
  auto* piece = static_cast<Piece*>(region.origin);
  {
    const Lock lock(mutex);
    pieces_.remove(piece);
  }
  const bool is_root = kind_.is_host_accessible();
  if (is_root) sanitizers::remove_root(region.base, region.size);
  const Failure failure = piece->memory ? give(piece->memory, piece->size) : Failure{};
  if (failure && is_root) sanitizers::add_root(region.base, region.size);
  failure ? keep(piece) : metadata::destroy(piece);
  return failure;
}

void RawProvider::keep(Piece* piece) {
  const Lock lock(mutex);
  pieces_.push_back(piece);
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

void RawProvider::disown(pool::Region& region) {
  static_cast<Piece*>(region.origin)->memory = nullptr;
  os::fence_off(region.base, region.size);
}

}  // namespace ompmem::providers
