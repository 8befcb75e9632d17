#include "libgomp/tracing/constructs.h"

#include "libgomp/support/bits.h"

namespace ompmem::tracing {
namespace {

struct DeferredCopy {
  std::atomic<uintptr_t> key;
  std::atomic<const void*> caller;
  std::atomic<format::Construct> type;
};
constexpr unsigned kDeferredBits = 10;
constinit DeferredCopy deferred[1 << kDeferredBits] = {};

uintptr_t key_of(const void* address, bool is_to_host) {
  return 2 * address_of(address) + is_to_host;
}

DeferredCopy& place_of(uintptr_t key) {
  return deferred[key * 0x9e3779b97f4a7c15 >> (64 - kDeferredBits)];
}

}  // namespace

void Construct::defer(const void* address, bool is_to_host) const {
  DeferredCopy& copy = place_of(key_of(address, is_to_host));
  copy.caller = caller_;
  copy.type = type_;
  copy.key = key_of(address, is_to_host);
}

void Construct::note_copy(const Block& host_side, int device, uint8_t flags,
                          format::Obstacle obstacle) {
  const bool is_to_host = (flags & format::kFromDevice) != 0;
  if (Construct* own = innermost_) {
    if (!std::exchange(own->has_copied_[is_to_host], true)) flags |= format::kFirstCopy;
    return copied(host_side, device, own->type_, flags, own->caller_, obstacle);
  }
  const uintptr_t key = key_of(host_side.address, is_to_host);
  const DeferredCopy& copy = place_of(key);
  const bool is_known = copy.key == key;
  copied(host_side, device, is_known ? copy.type.load() : format::Construct::kOther,
         flags | format::kFirstCopy, is_known ? copy.caller.load() : nullptr, obstacle);
}

}  // namespace ompmem::tracing
