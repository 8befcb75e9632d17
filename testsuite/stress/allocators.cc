#include "testsuite/stress/allocators.h"

#include <sched.h>

#include <vector>

#include "testsuite/stress/require.h"

namespace ompmem::stress {
namespace {

// However the threads raced, exactly the rest of the pool is left.
void require_exact_remainder(const Allocator& pool) {
  const size_t left = pool.pool_size - pool.charged;
  REQUIRE(!omp_alloc(left + 1, pool.handle));
  void* rest = omp_alloc(left, pool.handle);
  REQUIRE(rest || left == 0 || pool.pinned);
  omp_free(rest, pool.handle);
}

bool try_lease(Allocator& allocator) {
  for (unsigned count = allocator.leases.load(kRelaxed); count != 0;)
    if (allocator.leases.compare_exchange_weak(count, count + 1, kRelaxed)) return true;
  return false;
}

void end_lease(Allocator* allocator) {
  for (; allocator; allocator = allocator->pool ? allocator->outer : allocator->next) {
    if (allocator->leases.fetch_sub(1, std::memory_order_release) != 1) return;
    REQUIRE(allocator->leases.load(std::memory_order_acquire) == 0);
    if (allocator->contested) require_exact_remainder(*allocator);
    // From here on its blocks are freed, during its destruction as well as after it.
    allocator->retired = true;
    if (allocator->pool)
      allocator->pool->close();
    else
      omp_destroy_allocator(allocator->handle);
  }
}

bool may_be_pinned(const Allocator* chain) {
  while (chain && !chain->pinned) chain = chain->next;
  return chain != nullptr;
}

}  // namespace

Lease::Lease(Allocator* allocator) {
  if (!allocator || try_lease(*allocator))
    allocator_ = allocator;
  else  // The last check of a pool_size needs its blocks at rest.
    while (!allocator->retired) sched_yield();
}

Lease::~Lease() { end_lease(allocator_); }

Allocators::Allocators(bool single_threaded) : single_threaded_(single_threaded) {
  for (const Handle handle : {kDefaultMemAlloc, kHighBwMemAlloc, kThreadMemAlloc, kHostMemAlloc,
                              kPinnedMemAlloc, kUnifiedSharedMemAlloc}) {
    Allocator& allocator = *predefined_.emplace_back(&new_record());
    allocator.handle = handle;
    allocator.pinned = handle == kPinnedMemAlloc;
    if (handle == kUnifiedSharedMemAlloc) allocator.next = &ordinary();
  }
  for (const ompmem_kind kind : {OMPMEM_KIND_PAGEABLE, OMPMEM_KIND_PINNED})
    predefined_.push_back(&add_pool(std::make_unique<Pool>(kind)));
}

Allocators::~Allocators() {
  for (auto& slot : created_) end_lease(slot);
}

Lease Allocators::pick(Choices& choices) {
  const size_t index = choices.below(std::size(created_) + predefined_.size());
  if (index < std::size(created_))
    if (Lease lease(created_[index].load(std::memory_order_acquire)); lease.get()) return lease;
  return Lease(predefined_[index % predefined_.size()]);
}

void Allocators::replace_one(Choices& choices) {
  auto& slot = created_[choices.below(std::size(created_))];
  end_lease(slot.exchange(choices.one_in(3) ? &create_pool(choices) : &create(choices)));
}

Allocator& Allocators::new_record() {
  const std::lock_guard lock(records_mutex_);
  return records_.emplace_back();
}

Allocator& Allocators::add_pool(std::unique_ptr<Pool> pool) {
  Allocator& allocator = new_record();
  REQUIRE_OK(ompmem_pool_get_allocator(pool->handle(), &allocator.handle));
  allocator.pinned = pool->is_pinned();
  allocator.pool = std::move(pool);
  return allocator;
}

Allocator& Allocators::create_pool(Choices& choices) {
  const Lease lease = pick(choices);
  Allocator* outer = lease.get()->pool && !lease.get()->pinned ? lease.get() : nullptr;
  if (outer) REQUIRE(try_lease(*outer));
  Allocator& allocator = add_pool(
      std::make_unique<Pool>(choices, outer ? outer->pool.get() : nullptr, single_threaded_));
  allocator.outer = outer;
  return allocator;
}

Allocator& Allocators::create(Choices& choices) {
  Allocator& allocator = new_record();
  std::vector<Trait> traits;
  if (choices.one_in(2)) {
    const size_t alignment = size_t{1} << choices.below(choices.one_in(8) ? 18 : 9);
    allocator.alignment = std::max(allocator.alignment, alignment);
    traits.push_back({kAlignment, alignment});
  }
  if (choices.one_in(2)) {
    allocator.pool_size =
        1 + choices.below(choices.among<size_t>({256, 8 << 10, 128 << 10, 4 << 20}));
    traits.push_back({kPoolSize, allocator.pool_size});
  }
  if (choices.one_in(4)) traits.push_back({kSyncHint, choices.among({kContended, kUncontended})});
  if (choices.one_in(4)) traits.push_back({kPartition, choices.among({kNearest, kDefault})});

  TraitValue fallback = choices.among({kDefault, kDefaultMemFb, kNullFb, kNullFb, kAllocatorFb,
                                       kAllocatorFb, kAllocatorFb, kAbortFb});
  if (fallback == kAbortFb && allocator.pool_size != 0) fallback = kNullFb;
  const Lease next = fallback == kAllocatorFb ? pick(choices) : Lease();
  // Only a contested pool's own caller can tell that it refused.
  if (next.get() && next.get()->contested) fallback = kDefaultMemFb;
  if (fallback == kAllocatorFb) {
    allocator.next = next.get();
    traits.push_back({kFbData, next.handle()});
  } else if (fallback == kDefault || fallback == kDefaultMemFb) {
    allocator.next = &ordinary();
  }
  if (allocator.next) REQUIRE(try_lease(*allocator.next));
  allocator.aborts = fallback == kAbortFb;
  allocator.contested = fallback == kNullFb && allocator.pool_size != 0 && choices.one_in(2);
  traits.push_back({kFallback, fallback});

  // With one pinned allocator in a chain, the kernel can tell whether that one served a block.
  allocator.pinned = choices.one_in(4) && !allocator.aborts && !may_be_pinned(allocator.next);
  traits.push_back({kPinned, allocator.pinned ? kTrue : kFalse});

  const SpaceHandle space = choices.among(
      {kDefaultMemSpace, kLowLatMemSpace, kHostMemSpace, kUnifiedSharedMemSpace, kManagedMemSpace});
  allocator.handle = omp_init_allocator(space, static_cast<int>(traits.size()), traits.data());
  REQUIRE(allocator.handle != kNullAllocator);
  return allocator;
}

}  // namespace ompmem::stress
