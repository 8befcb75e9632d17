// Memory is cleared only when zeroes are asked for and it may be dirty; no block holds metadata.
// test-backends: mlock *-sim
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static void fresh_memory_stays_unpopulated(void) {
  const size_t resident = status_bytes("VmRSS:");
  void* plain = omp_alloc(256 * MIB, omp_default_mem_alloc);
  void* zeroed = omp_calloc(256, MIB, omp_default_mem_alloc);
  CHECK(plain != NULL && zeroed != NULL);
  CHECK_LE(status_bytes("VmRSS:"), resident + 32 * MIB);
  omp_free(plain, omp_default_mem_alloc);
  omp_free(zeroed, omp_default_mem_alloc);
}

static void the_drivers_dirt_is_left(omp_allocator_handle_t pinned) {
  void* small = omp_alloc(256, pinned);
  void* large = omp_alloc(MIB, pinned);
  CHECK(small != NULL && !holds(small, 256, 0));
  CHECK(large != NULL && !holds(large, MIB, 0));
}

static void protect_pages_of(void* block, int protection) {
  const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  CHECK_EQ(mprotect((void*)(address_of(block) / page * page), page, protection), 0);
}

// Any access to the block's first page, where a header or a link would lie, is fatal meanwhile.
static void reuse_does_not_touch_a_block(omp_allocator_handle_t allocator, size_t size) {
  void* block = filled(omp_alloc(size, allocator), size, 0x5a);
  void* const same_place = (void*)address_of(block);
  protect_pages_of(block, PROT_NONE);
  omp_free(block, allocator);
  block = omp_alloc(size, allocator);
  CHECK_EQ(address_of(block), same_place);
  protect_pages_of(block, PROT_READ | PROT_WRITE);
  CHECK(holds(block, size, 0x5a));
  omp_free(block, allocator);
}

int main(void) {
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, OR_NULL);
  fresh_memory_stays_unpopulated();
  if (!on_mlock()) the_drivers_dirt_is_left(pinned);
  for (size_t size = 16; size <= 16 * KIB; size *= 4) {
    reuse_does_not_touch_a_block(omp_default_mem_alloc, size);
    reuse_does_not_touch_a_block(pinned, size);
  }
  return 0;
}
