// omp_realloc keeps the contents and the pinning between any two sizes, and moves only if it must.
// test-run: ordinary
// test-run: pinned
#include "testsuite/support/allocators.h"
#include "testsuite/support/pinning.h"

static bool pinned;

static unsigned char byte_at(size_t offset) { return (unsigned char)(offset % 251); }

static void resize(omp_allocator_handle_t allocator, size_t from, size_t to) {
  unsigned char* block = omp_alloc(from, allocator);
  void* neighbour = filled(omp_alloc(from, allocator), from, 3);
  CHECK(block != NULL);
  for (size_t i = 0; i < from; i++) block[i] = byte_at(i);
  block = omp_realloc(block, to, allocator, allocator);
  CHECK(pinned ? is_pinned(block, to) : block != NULL);
  for (size_t i = 0; i < from && i < to; i++) CHECK_EQ(block[i], byte_at(i));
  omp_free(filled(block, to, 4), allocator);
  CHECK(holds(neighbour, from, 3));
  omp_free(neighbour, allocator);
}

static void resize_in_place(omp_allocator_handle_t allocator, size_t from, size_t to) {
  void* block = omp_alloc(from, allocator);
  const uintptr_t before = address_of(block);
  block = omp_realloc(block, to, allocator, allocator);
  if (block == NULL || address_of(block) != before) FAIL("%zu to %zu bytes moved", from, to);
  omp_free(block, allocator);
}

int main(int argc, char** argv) {
  pinned = equals(argument(argc, argv, 1), "pinned");
  const omp_allocator_handle_t allocator = ALLOCATOR(PINNED_IF(pinned), OR_NULL);
  for (size_t from = 0; from < COUNT(assorted_sizes); from++) {
    for (size_t to = 0; to < COUNT(assorted_sizes); to++) {
      resize(allocator, assorted_sizes[from], assorted_sizes[to]);
    }
    resize_in_place(allocator, assorted_sizes[from], assorted_sizes[from]);
  }
  resize_in_place(allocator, 100, 104);
  resize_in_place(allocator, 104, 100);
  resize_in_place(allocator, 300000, 300100);
  resize_in_place(allocator, 3 * MIB, 2 * MIB);
  return 0;
}
