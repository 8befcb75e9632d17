// The runtime's tracing layer as a library of its own, to which a program tells made-up events at
// real addresses.
#include "testsuite/ompmem.report/teller.h"

#include <cstdlib>

#include "libgomp/tracing/events.h"

namespace {

using namespace ompmem;
namespace format = tracing::format;

tracing::Block latest_block;
const void* latest_allocator;

[[gnu::constructor]] void start() { tracing::decide_outputs(); }
[[gnu::destructor]] void finish() { tracing::finish_at_exit(); }

}  // namespace

char* tell_malloc(size_t size) {
  char* block = static_cast<char*>(malloc(size));
  latest_block = {{}, block, size};
  latest_allocator = __builtin_return_address(0);
  return block;
}

void tell_copy(const void* address, size_t size, Storage storage) {
  const tracing::Block range{{}, address, size};
  if (storage == kMalloc)
    tracing::found_array(latest_block, format::Storage::kMalloc, latest_allocator);
  if (storage == kStatic) tracing::found_array(range, format::Storage::kStatic, nullptr);
  if (storage == kStack) tracing::found_array(range, format::Storage::kStack, nullptr);
  tracing::copied({MemoryKind::of(storage == kPinned ? OMPMEM_KIND_PINNED : OMPMEM_KIND_PAGEABLE),
                   address, size},
                  0, format::Construct::kUpdate, format::kFirstCopy, __builtin_return_address(0),
                  storage == kPinned ? format::Obstacle::kUnknown : format::Obstacle::kNoMode);
}

void tell_map(const void* address, size_t size) {
  tracing::allocated({{Space::kDevice, false, 0}, address, size}, nullptr, format::kMapped);
}

void tell_unmap(const void* address, size_t size) {
  tracing::TentativeFree({{Space::kDevice, false, 0}, address, size}, nullptr, format::kMapped)
      .end(true);
}

void tell_region_on_host() { tracing::noticed(format::Type::kOnHost, __builtin_return_address(0)); }

void tell_unseen() { tracing::noticed(format::Type::kUnseen, nullptr); }
