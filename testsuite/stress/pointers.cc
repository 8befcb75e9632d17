#include "testsuite/stress/pointers.h"

#include "testsuite/stress/allocators.h"
#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

ompmem_pointer_info query(const void* address) {
  ompmem_pointer_info info = OMPMEM_POINTER_INFO_INIT;
  REQUIRE_OK(ompmem_query(address, &info));
  REQUIRE(info.device == OMPMEM_HOST);
  return info;
}

// The lock limit may be reached at any time.
bool try_pin(char* address, size_t size) {
  void* on_device = &size;
  const ompmem_status status = ompmem_pin(address, size, &on_device);
  if (status == OMPMEM_ERROR_OUT_OF_MEMORY) return false;
  REQUIRE_OK(status);
  REQUIRE(on_device == address);
  return true;
}

}  // namespace

void check_query(const Block& block, Choices& choices) {
  const Allocator& owner = *block.owner;
  const ompmem_kind kind = owner.pinned ? OMPMEM_KIND_PINNED : OMPMEM_KIND_PAGEABLE;
  // Other allocators may place their memory, and so have pools of their own.
  ompmem_pool pool = owner.pool ? owner.pool->handle() : query(block.address).pool;
  if (owner.handle == kDefaultMemAlloc || owner.handle == kPinnedMemAlloc)
    REQUIRE_OK(ompmem_get_pool(kind, OMPMEM_HOST, &pool));
  size_t usable = 0;
  REQUIRE_OK(ompmem_pool_usable_size(pool, block.address, &usable));
  REQUIRE(owner.pool ? usable == block.usable : usable >= block.size);
  for (const size_t offset : {size_t{0}, choices.below(block.size), block.size - 1}) {
    const ompmem_pointer_info info = query(block.address + offset);
    REQUIRE(info.kind == kind && info.pool == pool);
    REQUIRE(info.base == block.address && info.size == usable);
  }
}

bool check_pin(const Block& block, Choices& choices) {
  if (block.owner->pinned) {
    if (!try_pin(block.address, block.size)) return false;
    REQUIRE_OK(ompmem_unpin(block.address, block.size));
    REQUIRE(is_locked(block.address) && is_locked(block.address + block.size - 1));
    return true;
  }
  // Only pages that are the block's alone: on a locked page, a neighbour would pass for pinned.
  const size_t page = page_size(), skip = -reinterpret_cast<uintptr_t>(block.address) % page;
  if (block.size < skip + page) return false;
  char* const start = block.address + skip;
  const size_t size = 1 + choices.below(std::min((block.size - skip) / page, size_t{4}) * page);
  ompmem_pool pool = query(block.address).pool;
  if (!try_pin(start, size)) return false;
  const ompmem_pointer_info info = query(start + choices.below(size));
  REQUIRE(info.kind == OMPMEM_KIND_PINNED && info.pool == pool);
  REQUIRE(info.base == start && info.size == size);
  REQUIRE(is_locked(start) && is_locked(start + size - 1));
  REQUIRE_OK(ompmem_unpin(start, size));
  REQUIRE(!is_locked(start) && !is_locked(start + size - 1));
  return true;
}

ForeignBuffer::ForeignBuffer()
    : size_(8 * page_size()),
      memory_(static_cast<char*>(
          mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  REQUIRE(memory_ != MAP_FAILED);
}

ForeignBuffer::~ForeignBuffer() {
  for (Pin& pin : pins_)
    if (pin.begin != pin.end) unpin(pin);
  require_locks();
  munmap(memory_, size_);
}

bool ForeignBuffer::change_a_pin(Choices& choices) {
  Pin& pin = pins_[choices.below(std::size(pins_))];
  if (pin.begin != pin.end) {
    unpin(pin);
  } else {
    Pin fresh = pins_[choices.below(std::size(pins_))];
    if (fresh.begin == fresh.end || !choices.one_in(4)) {
      fresh.begin = choices.below(size_);
      fresh.end = fresh.begin + 1 + choices.below(size_ - fresh.begin);
    }
    if (try_pin(memory_ + fresh.begin, fresh.end - fresh.begin)) pin = fresh;
  }
  require_locks();
  require_query(choices.below(size_));
  return pin.begin != pin.end;
}

void ForeignBuffer::unpin(Pin& pin) {
  const Pin gone = pin;
  pin = {};
  REQUIRE_OK(ompmem_unpin(memory_ + gone.begin, gone.end - gone.begin));
  for (const Pin& other : pins_)
    if (other.begin == gone.begin && other.end == gone.end) return;
  REQUIRE(ompmem_unpin(memory_ + gone.begin, gone.end - gone.begin) ==
          OMPMEM_ERROR_INVALID_ARGUMENT);
}

// A page is locked exactly as long as a pin touches it.
void ForeignBuffer::require_locks() const {
  for (size_t page = 0; page < size_; page += page_size()) {
    bool is_touched = false;
    for (const Pin& pin : pins_) is_touched |= pin.begin < page + page_size() && page < pin.end;
    REQUIRE(is_locked(memory_ + page) == is_touched);
  }
}

// Of several pins, the answer is one that reaches furthest.
void ForeignBuffer::require_query(size_t offset) const {
  const ompmem_pointer_info info = query(memory_ + offset);
  REQUIRE(!info.pool);
  size_t furthest = 0;
  bool is_a_pin = false;
  for (const Pin& pin : pins_) {
    if (offset < pin.begin || offset >= pin.end) continue;
    furthest = std::max(furthest, pin.end);
    is_a_pin |= info.base == memory_ + pin.begin && info.size == pin.end - pin.begin;
  }
  if (furthest == 0) return REQUIRE(info.kind == OMPMEM_KIND_PAGEABLE && !info.base && !info.size);
  REQUIRE(info.kind == OMPMEM_KIND_PINNED && is_a_pin);
  REQUIRE(static_cast<char*>(info.base) + info.size == memory_ + furthest);
}

}  // namespace ompmem::stress
