// Once warm, making an allocator, using it for one block under 64 KiB and destroying it makes no
// system call.
// test-backends: mlock
// test-links: linked
// test-run: pinned unlimited
// test-run: pinned pool_size
// test-run: ordinary unlimited
// test-run: ordinary pool_size
#include "testsuite/ompmem.lean/footprint.h"
#include "testsuite/ompmem.lean/system_calls.h"

#include "testsuite/support/allocators.h"

static const size_t sizes[] = {1, 64, 1000, 4097, 20000, 40000, 64 * KIB - 1};
static bool pinned, limited;
static size_t size;

static void use_an_allocator(void) {
  const omp_allocator_handle_t allocator =
      limited ? ALLOCATOR(PINNED_IF(pinned), OR_NULL, POOL_SIZE(MIB))
              : ALLOCATOR(PINNED_IF(pinned), OR_NULL);
  omp_free(filled(omp_alloc(size, allocator), size, 1), allocator);
  omp_destroy_allocator(allocator);
}

static void repeat_one_size(void) {
  for (int round = 0; round < 2000; round++) use_an_allocator();
}

static void try_each_size(void) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    size = sizes[i];
    use_an_allocator();
  }
}

static void repeat_each_size(void) {
  for (int round = 0; round < 300; round++) try_each_size();
}

int main(int argc, char** argv) {
  pinned = equals(argument(argc, argv, 1), "pinned");
  limited = equals(argument(argc, argv, 2), "pool_size");
  if (pinned) require_lock_limit(8 * MIB);

  CHECK(system_calls_of(no_warm_up, try_each_size).all > 0);
  for (size_t i = 0; i < COUNT(sizes); i++) {
    size = sizes[i];
    const size_t calls = system_calls_of(use_an_allocator, repeat_one_size).all;
    if (calls != 0) FAIL("%zu system calls with blocks of %zu bytes", calls, size);
  }
  CHECK_EQ(system_calls_of(repeat_each_size, repeat_each_size).all, 0);
  return 0;
}
