// Equal big arrays from mmap start on different pages of a huge page, and lose no huge page by it.
// test-backends: mlock
// test-links: linked
#include "testsuite/support/allocators.h"
#include "testsuite/support/kernel.h"
#include "testsuite/support/pinning.h"
#include "testsuite/support/process.h"

#include <sys/prctl.h>

enum { ARRAYS = 12, PAGE = 4096, HUGE_PAGE = 2 * MIB };

static size_t page_of(char* array) { return address_of(array) % HUGE_PAGE / PAGE; }

static size_t whole_huge_pages(char* array, size_t size) {
  const size_t first = address_of(array) / PAGE * PAGE;
  return (first + size) / HUGE_PAGE - (first + HUGE_PAGE - 1) / HUGE_PAGE;
}

static size_t pages_of(size_t size, size_t alignment, bool keeps_huge_pages) {
  const omp_allocator_handle_t pinned = ALLOCATOR(PINNED, OR_NULL);
  bool is_taken[HUGE_PAGE / PAGE] = {false};
  size_t pages = 0;
  char* arrays[ARRAYS];
  for (int i = 0; i < ARRAYS; i++) {
    arrays[i] = omp_aligned_alloc(alignment, size, pinned);
    CHECK(is_aligned(arrays[i], alignment) && is_pinned(filled(arrays[i], size, i + 1), size));
    if (keeps_huge_pages) CHECK_EQ(whole_huge_pages(arrays[i], size), size / HUGE_PAGE);
    pages += !is_taken[page_of(arrays[i])];
    is_taken[page_of(arrays[i])] = true;
  }
  // A move to another place in a huge page would break up every one.
  for (int i = 0; i < ARRAYS; i++) {
    const size_t page = page_of(arrays[i]);
    arrays[i] = omp_realloc(arrays[i], 2 * size, pinned, pinned);
    CHECK(is_aligned(arrays[i], alignment) && holds(arrays[i], size, i + 1));
    CHECK_EQ(page_of(arrays[i]), page);
  }
  for (int i = 0; i < ARRAYS; i++) omp_free(arrays[i], pinned);
  CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  return pages;
}

static bool has_huge_pages(void) {
  char setting[128] = "";
  FILE* file = fopen("/sys/kernel/mm/transparent_hugepage/enabled", "r");
  if (file != NULL) CHECK(fgets(setting, sizeof setting, file) != NULL && fclose(file) == 0);
  return strstr(setting, "[never]") == NULL && prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) != 1;
}

static void without_huge_pages(void) {
  CHECK_EQ(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
  CHECK_EQ(pages_of(2 * MIB, 16, false), ARRAYS);
}

int main(void) {
  require_pinnable(128 * MIB);
  if (sysconf(_SC_PAGESIZE) != PAGE) unsupported("the pages are not of 4 KiB");
  run_in_child(without_huge_pages);
  const bool has_them = has_huge_pages();
  CHECK_EQ(pages_of(3000 * KIB, 16, has_them), ARRAYS);
  CHECK_EQ(pages_of(3000 * KIB, 64 * KIB, has_them), ARRAYS);
  CHECK_EQ(pages_of(3000 * KIB, HUGE_PAGE, has_them), 1);
  CHECK_LE(3, pages_of(2 * MIB + 2 * (size_t)PAGE, PAGE, has_them));
  return 0;
}
