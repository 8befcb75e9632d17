#include "libgomp/modes/traced.h"

#include "libgomp/heaps/locate.h"
#include "libgomp/modes/modes.h"
#include "libgomp/modes/pinnable.h"
#include "libgomp/os/stacks.h"
#include "libgomp/pointers/query.h"
#include "libgomp/support/address_index.h"
#include "libgomp/support/loaded_objects.h"
#include "libgomp/support/metadata.h"
#include "libgomp/support/thread_stack.h"
#include "libgomp/tracing/constructs.h"

namespace ompmem::modes::traced {
namespace {

using tracing::Construct;
using tracing::format::kMapped;
using tracing::format::Storage;

// A free does not tell the size.
constinit AddressIndex blocks;

MemoryKind kind_of(const offload::OpenDevice& device) {
  return {Space::kDevice, false, device.number};
}

bool holds(std::span<char> stack, const char* address) {
  return address_of(address) - address_of(stack.data()) < stack.size();
}

void note_array(const char* host, size_t size) {
  if (const pinnable::Block block = pinnable::block_around(host); block.begin)
    return tracing::found_array({{}, block.begin, block.size}, Storage::kMalloc, block.site);
  const Storage storage = object_at(host).dlpi_phdr ? Storage::kStatic
                          : holds(own_stack(), host) || holds(os::main_stack(), host)
                              ? Storage::kStack
                              : Storage::kUnknown;
  tracing::found_array({{}, host, size}, storage, nullptr);
}

}  // namespace

void* allocate(const offload::OpenDevice& device, size_t size) {
  tracing::Call call(tracing::Type::kAcquire);
  auto* const memory = static_cast<char*>(device.allocate(size));
  auto* const entry = memory ? metadata::create<AddressIndex::Entry>(
                                   AddressIndex::Entry{memory, memory + size, memory})
                             : nullptr;
  call.end(entry != nullptr, kind_of(device), tracing::Source::kDriver, memory, size);
  if (!entry) return memory;
  blocks.insert(*entry);
  tracing::allocated({kind_of(device), memory, size}, Construct::current_site(), kMapped);
  return memory;
}

bool free(const offload::OpenDevice& device, void* memory) {
  const AddressIndex::Found found =
      blocks.find(memory, [=](const AddressIndex::Entry& it) { return it.owner == memory; });
  if (!found.original) return device.free(memory);
  blocks.erase(*found.original);
  metadata::destroy(found.original);
  tracing::TentativeFree({kind_of(device), memory, found.size()}, Construct::current_site(),
                         kMapped)
      .end(true);
  tracing::Call call(tracing::Type::kRelease);
  const bool is_freed = device.free(memory);
  call.end(is_freed, kind_of(device), tracing::Source::kDriver, memory, found.size());
  return is_freed;
}

void note_copy(const offload::Copy& copy, char* host, size_t size,
               tracing::format::Obstacle obstacle) {
  const ompmem_kind kind = pointers::kind_of(host);
  if (kind != OMPMEM_KIND_PAGEABLE)
    obstacle = {};
  else if (size >= pin_threshold() && !heaps::locate(host).pool)
    note_array(host, size);
  Construct::note_copy({MemoryKind::of(kind), host, size}, copy.device.number,
                       copy.is_to_host ? tracing::format::kFromDevice : 0, obstacle);
}

}  // namespace ompmem::modes::traced
