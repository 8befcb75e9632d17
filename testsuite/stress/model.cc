#include "testsuite/stress/model.h"

#include <algorithm>
#include <vector>

#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

bool can_abort(const Allocator* chain) {
  while (chain->next) chain = chain->next;
  return chain->aborts;
}

// Holds the turn at each pool that a call may charge or refund.
class Turns {
 public:
  Turns(Allocator* chain, Allocator* old_owner) {
    add(old_owner);
    for (; chain; chain = chain->next) add(chain);
    std::sort(turns_.begin(), turns_.end());
    for (std::mutex* turn : turns_) turn->lock();
  }
  Turns(const Turns&) = delete;
  ~Turns() {
    for (std::mutex* turn : turns_) turn->unlock();
  }

 private:
  void add(Allocator* pool) {
    if (pool && pool->pool_size != 0 && !pool->contested &&
        std::find(turns_.begin(), turns_.end(), &pool->turn) == turns_.end())
      turns_.push_back(&pool->turn);
  }
  std::vector<std::mutex*> turns_;
};

void charge(const Block& block) {
  if (block.owner->pool) block.owner->pool->add_live(block);
  if (block.owner->pool_size == 0) return;
  REQUIRE(block.owner->charged.fetch_add(block.size, kRelaxed) + block.size <=
          block.owner->pool_size);
}

// Before the call that may free the block, so that `charged` is never too high.
void refund(const Block& block) {
  if (block.owner->pool) block.owner->pool->remove_live(block);
  if (block.owner->pool_size != 0) block.owner->charged.fetch_sub(block.size, kRelaxed);
}

}  // namespace

Actor::Actor(World& world, Choices choices)
    : world_(world), choices_(choices), default_(&world.allocators.ordinary()) {}

Actor::~Actor() {
  for (Block& block : blocks_) release(block);
  for (World::Mailbox& mailbox : world_.mailboxes) {
    Block block;
    {
      const std::lock_guard lock(mailbox.mutex);
      std::swap(block, mailbox.block);
    }
    release(block);
  }
  if (default_.handle() != kDefaultMemAlloc) omp_set_default_allocator(kDefaultMemAlloc);
}

void Actor::run(size_t steps) {
  for (; steps != 0 && !choices_.exhausted(); --steps) step();
}

void Actor::step() {
  const size_t action = choices_.below(256);
  if (action < 240) {
    Block& block = blocks_[choices_.below(std::size(blocks_))];
    if (action < 12) return inspect(block);
    if (action < 36) return hand_over(block);
    if (action < 96) return reallocate(block);
    release(block);
    if (action >= 128) allocate(block);
  } else if (action < 246) {
    maintain_pool();
  } else if (action < 248) {
    tally_.foreign_pins += foreign_.change_a_pin(choices_);
  } else if (action < 250) {
    REQUIRE(omp_get_default_allocator() == default_.handle());
  } else if (action < 253) {
    world_.allocators.replace_one(choices_);
  } else if (action < 255) {
    change_default();
  } else if (choices_.one_in(4)) {
    REQUIRE(omp_pause_resource_all(kSoftPause) == 0);
  }
}

size_t Actor::pick_size(const Allocator& first, size_t paid) {
  const size_t kind = choices_.below(256);
  if (kind < 120) return 1 + choices_.below(64);
  if (kind < 200) return 1 + choices_.below(1024);
  if (kind < 220) return (size_t{2} << choices_.below(17)) + choices_.below(3) - 1;
  if (kind < 236) return 1 + choices_.below(16 << 10);
  if (kind < 242) return 1 + choices_.below(256 << 10);
  if (kind < 243) return 1 + choices_.below(3 << 20);
  if (kind < 244) return can_abort(&first) ? 1 : choices_.among({kImpossible, SIZE_MAX});
  // What just fits a small pool, or just does not.
  const size_t left = first.pool_size - first.charged.load(kRelaxed) + paid;
  return std::clamp<size_t>(left + choices_.below(2), 1, 128 << 10);
}

// Works out which allocator of the chain must have served the request in `block`, and charges it.
// `old`, which a realloc replaces, has been refunded.
bool Actor::settle(Block& block, Allocator& first, const Block& old) {
  for (Allocator* allocator = &first; allocator; allocator = allocator->next) {
    block.alignment = std::max(block.alignment, allocator->alignment);
    const size_t left = allocator->pool_size - allocator->charged.load(kRelaxed);
    const bool exact = allocator->pool_size != 0 && !allocator->contested;
    if (block.size >= kImpossible) continue;
    if (exact && block.size > left) {
      ++tally_.pool_was_full;
      continue;
    }
    const bool needs_no_more = allocator == old.owner && block.size <= old.size;
    if (allocator->contested && !block.address && !needs_no_more) continue;
    // The lock limit may be reached at any time.
    if (allocator->pinned && !(block.address && is_locked(block.address))) continue;
    Pool* pool = allocator->pool.get();
    if (pool && pool->may_refuse() && !block.address) continue;
    REQUIRE(block.address);
    REQUIRE(has_alignment(block.address, block.alignment));
    if (pool) {
      block.usable = pool->admit(block);
      if (!old.address) pool->count_allocation();
      ++tally_.from_pool;
      tally_.from_custom_pool += pool->is_custom();
      tally_.from_nested_pool += pool->is_nested();
      tally_.fell_back_to_pool += allocator != &first;
    }
    block.owner = allocator;
    charge(block);
    ++tally_.served;
    tally_.pinned += allocator->pinned;
    tally_.fell_back += allocator != &first;
    tally_.pool_was_filled += exact && block.size == left;
    return true;
  }
  REQUIRE(!block.address);
  return false;
}

void Actor::allocate(Block& block) {
  const Lease named = choices_.one_in(5) ? Lease() : world_.allocators.pick(choices_);
  const Handle handle = named.handle();
  Allocator& first = named.get() ? *named.get() : *default_.get();
  if (first.pool && choices_.one_in(2)) return allocate_in_pool(block, first);
  const Turns turns(&first, nullptr);
  Block fresh{.size = pick_size(first, 0), .tag = choices_.noise()};
  const size_t routine = choices_.below(16);
  if (routine >= 13) fresh.alignment = size_t{1} << choices_.below(choices_.one_in(8) ? 22 : 13);
  const bool zeroed = routine >= 11 && routine <= 13;
  // SIZE_MAX stands for a product that overflows to a small number.
  const size_t count = fresh.size == SIZE_MAX ? (size_t{1} << 63) + 1 : 2 - fresh.size % 2;
  const size_t each = fresh.size == SIZE_MAX ? 2 : fresh.size / count;
  // A clause ends the program if it gets nothing.
  const bool is_sure = first.pool_size == 0 && !first.pinned && fresh.size < kImpossible &&
                       !(first.pool && first.pool->may_refuse());

  void* address = nullptr;
  if (routine == 0) REQUIRE(!omp_alloc(0, handle));
  if (routine == 13)
    address = omp_aligned_calloc(fresh.alignment, count, each, handle);
  else if (zeroed)
    address = omp_calloc(count, each, handle);
  else if (routine == 15 && is_sure)
    address = GOMP_alloc(fresh.alignment, fresh.size, handle);
  else if (routine >= 14)
    address = omp_aligned_alloc(fresh.alignment, fresh.size, handle);
  else if (routine == 10)
    address = omp_realloc(nullptr, fresh.size, handle, kNullAllocator);
  else
    address = omp_alloc(fresh.size, handle);
  fresh.address = static_cast<char*>(address);

  if (!settle(fresh, first, {})) return;
  REQUIRE(!zeroed || repeats(fresh.address, fresh.size, 0));
  fill(block = fresh);
}

void Actor::reallocate(Block& block) {
  const Lease owner(block.owner);
  forget_if_destroyed(block, owner);
  if (!block.address) return allocate(block);
  REQUIRE(is_intact(block));
  const Lease named =
      owner.get() && choices_.one_in(2) ? Lease() : world_.allocators.pick(choices_);
  Allocator& first = named.get() ? *named.get() : *block.owner;
  const Turns turns(&first, block.owner);
  const size_t size = choices_.one_in(3)
                          ? 1 + choices_.below(std::min<size_t>(2 * block.size, 4 << 20))
                          : pick_size(first, &first == block.owner ? block.size : 0);
  Block fresh{.size = size, .alignment = block.alignment, .tag = choices_.noise()};
  const Handle free_handle = choices_.one_in(2) ? owner.handle() : kNullAllocator;
  Pool* const pool = block.owner->pool.get();
  prepare_to_free(block);
  if (pool && &first == block.owner && choices_.one_in(2)) {
    fresh.alignment = 1;
    fresh.address = reallocate_in_pool(block, size);
  } else {
    fresh.address =
        static_cast<char*>(omp_realloc(block.address, size, named.handle(), free_handle));
  }
  if (pool && (!fresh.address || fresh.address == block.address)) pool->cancel_fence(block);
  tally_.orphans += !owner.get();
  if (settle(fresh, first, block)) {
    REQUIRE(repeats(fresh.address, std::min(size, block.size), block.tag));
    fill(block = fresh);
  } else {
    REQUIRE(is_intact(block));
    charge(block);
  }
}

void Actor::release(Block& block) {
  const Lease owner(block.owner);
  forget_if_destroyed(block, owner);
  if (!block.address) return omp_free(nullptr, kNullAllocator);
  REQUIRE(is_intact(block));
  const Turns turns(nullptr, block.owner);
  const size_t routine = choices_.below(12);
  const Handle handle = routine % 2 != 0 ? owner.handle() : kNullAllocator;
  prepare_to_free(block);
  if (routine < 4)
    omp_free(block.address, handle);
  else if (routine < 6)
    GOMP_free(block.address, handle);
  else if (routine < 8)
    REQUIRE(!omp_realloc(block.address, 0, kNullAllocator, handle));
  else
    release_by_ompmem(block);
  tally_.orphans += !owner.get();
  block = {};
}

void Actor::prepare_to_free(const Block& block) {
  refund(block);
  if (block.owner->pool) tally_.awaited_fence += block.owner->pool->await_fence(block);
}

void Actor::inspect(Block& block) {
  const Lease owner(block.owner);
  forget_if_destroyed(block, owner);
  if (!block.address) return;
  if (choices_.one_in(2)) tally_.pinned_in_place += check_pin(block, choices_);
  check_query(block, choices_);
}

void Actor::hand_over(Block& block) {
  World::Mailbox& mailbox = world_.mailboxes[choices_.below(std::size(world_.mailboxes))];
  const std::lock_guard lock(mailbox.mutex);
  std::swap(block, mailbox.block);
  tally_.handed_over += block.address != nullptr;
}

void Actor::change_default() {
  Lease chosen = world_.allocators.pick(choices_);
  omp_set_default_allocator(chosen.handle());
  default_ = std::move(chosen);
}

}  // namespace ompmem::stress
