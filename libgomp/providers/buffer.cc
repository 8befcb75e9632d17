// A provider of the pages of a buffer that the user already has.
#include "libgomp/pool/page_map.h"
#include "libgomp/providers/first_fit.h"
#include "libgomp/providers/raw.h"
#include "libgomp/support/size_text.h"

namespace ompmem::providers {
namespace {

class BufferProvider final : public RawProvider {
 public:
  BufferProvider(char* begin, char* end, const MemoryKind& kind)
      : RawProvider(kind), begin_(begin), end_(end), room_(begin, end) {}

  // Pieces cost nothing to get, and coalesce only here.
  pool::Policy policy() override {
    const size_t share =
        std::max((end_ - begin_) / 32 / pool::kPageSize, size_t{1}) * pool::kPageSize;
    return {.growth_divisor = 32,
            .min_chunk = std::min(share, 64 * kKiB),
            .max_small_chunk = std::min(share, kMiB),
            .max_large_chunk = share,
            .own_chunk_from = 0,
            .keep = 2 * share,
            .learns_to_keep = false,
            .cache_budget = std::min(4 * share, 32 * kMiB)};
  }

 private:
  Failure take(size_t size, size_t alignment, void*& memory) override {
    size_t most = 0;
    {
      const Lock lock(mutex);
      if (!room_.take(size, alignment, memory)) return kNoRecords;
      if (memory) return {};
      most = room_.widest_gap();
    }
    return fail(
        OMPMEM_ERROR_OUT_OF_MEMORY,
        "the buffer of %s has at most %s free in a row, and %s are needed; free some blocks "
        "or give a larger one",
        SizeText(end_ - begin_).c_str(), SizeText(most).c_str(), SizeText(size).c_str());
  }

  Failure give(void* memory, size_t) override {
    const Lock lock(mutex);
    room_.give(memory);
    return {};
  }

  void destroy() override { metadata::destroy(this); }

  char* begin_;
  char* end_;
  FirstFit room_;
};

}  // namespace

ompmem_status create_buffer(void* buffer, size_t size, const MemoryKind& kind, Handle& handle) {
  char* begin = static_cast<char*>(buffer) + padding(buffer, pool::kPageSize);
  char* const end =
      static_cast<char*>(buffer) + size - (address_of(buffer) + size) % pool::kPageSize;
  // The first page of another pool's large block is that pool's in the page map.
  const pool::Span* outer = pool::page_map::span_of(begin);
  if (outer && outer->lists && begin < end)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the buffer is a small block of a pool; give one of more than 64 KiB");
  if (outer) begin += pool::kPageSize;
  if (begin >= end)
    return fail(OMPMEM_ERROR_INVALID_ARGUMENT,
                "the buffer of %zu bytes has no whole 4 KiB page to give; use a larger one", size);
  return Provider::publish(metadata::create<BufferProvider>(begin, end, kind), handle);
}

}  // namespace ompmem::providers
