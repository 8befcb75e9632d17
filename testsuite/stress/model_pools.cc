// The actor's calls of the pool routines of <ompmem.h>, on the same blocks as its OpenMP calls.
#include "testsuite/stress/model.h"
#include "testsuite/stress/require.h"

namespace ompmem::stress {

void Actor::allocate_in_pool(Block& block, Allocator& allocator) {
  ompmem_pool pool = allocator.pool->handle();
  Block fresh{.size = pick_size(allocator, 0), .tag = choices_.noise()};
  const size_t routine = choices_.below(8);
  void* address = &fresh;
  ompmem_status status = OMPMEM_SUCCESS;
  if (routine == 0) REQUIRE(ompmem_pool_alloc(pool, 0, &address) == OMPMEM_SUCCESS && !address);
  if (routine == 7) {
    fresh.alignment = size_t{1} << choices_.below(choices_.one_in(8) ? 22 : 13);
    status = ompmem_pool_aligned_alloc(pool, fresh.alignment, fresh.size, &address);
  } else if (routine == 6) {
    status = fresh.size == SIZE_MAX ? ompmem_pool_calloc(pool, (size_t{1} << 63) + 1, 2, &address)
                                    : ompmem_pool_calloc(pool, fresh.size, 1, &address);
  } else if (routine == 5) {
    address = nullptr;
    status = ompmem_pool_realloc(pool, fresh.size, &address);
  } else {
    status = ompmem_pool_alloc(pool, fresh.size, &address);
  }
  REQUIRE(status == (address ? OMPMEM_SUCCESS : OMPMEM_ERROR_OUT_OF_MEMORY));
  fresh.address = static_cast<char*>(address);

  if (!settle(fresh, allocator, {})) return;
  REQUIRE(routine != 6 || repeats(fresh.address, fresh.size, 0));
  fresh.alignment = 1;  // Only OpenMP's traits and arguments outlast a realloc.
  fill(block = fresh);
}

char* Actor::reallocate_in_pool(const Block& block, size_t size) {
  void* address = block.address;
  const ompmem_status status = ompmem_pool_realloc(block.owner->pool->handle(), size, &address);
  if (status == OMPMEM_SUCCESS) return static_cast<char*>(address);
  REQUIRE(status == OMPMEM_ERROR_OUT_OF_MEMORY && address == block.address);
  return nullptr;
}

void Actor::release_by_ompmem(const Block& block) {
  const Pool* pool = block.owner->pool.get();
  const size_t routine = choices_.below(8);
  // A free that is refused leaves the block live.
  if (routine == 0)
    REQUIRE(ompmem_free_on_stream(block.address, nullptr) == OMPMEM_ERROR_UNSUPPORTED);
  if (routine == 1 && block.size > 1)
    REQUIRE(ompmem_free(block.address + 1) == OMPMEM_ERROR_INVALID_ARGUMENT);
  void* address = block.address;
  if (!pool || routine < 4)
    REQUIRE_OK(ompmem_free(address));
  else if (routine < 7)
    REQUIRE_OK(ompmem_pool_free(pool->handle(), address));
  else
    REQUIRE(ompmem_pool_realloc(pool->handle(), 0, &address) == OMPMEM_SUCCESS && !address);
}

// A pool takes its live blocks with it.
void Actor::forget_if_destroyed(Block& block, const Lease& owner) {
  if (!block.address || owner.get() || !block.owner->pool) return;
  block = {};
  ++tally_.destroyed_with_pool;
}

void Actor::maintain_pool() {
  const Lease lease = world_.allocators.pick(choices_);
  Pool* pool = lease.get()->pool.get();
  if (!pool) return;
  const size_t action = choices_.below(8);
  if (action < 2)
    pool->trim(action == 1);
  else if (action == 2)
    pool->reserve(1 + choices_.below(256 << 10));
  else
    pool->check_stats();
}

}  // namespace ompmem::stress
