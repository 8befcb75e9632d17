// Random pins that overlap and share pages, around a range that the program pinned itself. After
// every step the backend has pinned what a list of the live pins demands, and nothing else that it
// could have let go. The limit is exactly the arena, so a page that is counted twice shows.
// test-links: without-libgomp
// test-run:
// test-run: OMPMEM_SIM_HSA_ALIASED_LOCKS=1
// test-backends: hsa-sim
// test-run: OMPMEM_SIM_ATTRIBUTE=0:91=0
// test-backends: cuda-sim
// test-run: OMPMEM_SIM_CUDA_EXCLUSIVE_PAGES=1
// test-backends: cuda-sim
#include "testsuite/ompmem.pointers/pointers.h"

enum { PAGES = 12, CELLS_PER_PAGE = 4, CELLS = PAGES * CELLS_PER_PAGE, MOST_PINS = 6 };
enum { ROUNDS = 30, STEPS = 30, FOREIGN_BEGIN = 21, FOREIGN_END = 26 };
enum { KEEPS_HOST_ADDRESSES = 91 };

static char* arena;
static bool exclusive_pages;
static unsigned seed = 1;

static struct pin { int begin, end; } pins[MOST_PINS];
static int pin_count;

static int below(int bound) { return rand_r(&seed) % bound; }
static char* cell(int index) { return arena + index * (PAGE / CELLS_PER_PAGE); }
static size_t size_of(struct pin pin) { return cell(pin.end) - cell(pin.begin); }

static bool any_pin_in(int begin, int end) {
  for (int i = 0; i < pin_count; i++)
    if (pins[i].begin < end && begin < pins[i].end) return true;
  return false;
}

static bool is_wanted(int begin, int end) {
  return any_pin_in(begin, end) || (FOREIGN_BEGIN < end && begin < FOREIGN_END);
}

static int cell_of(const char* address) { return (int)((address - arena) / (cell(1) - arena)); }

static void check_locks(void) {
  size_t wanted = 0;
  for (int first = 0; first < CELLS; first += CELLS_PER_PAGE) {
    if (!is_wanted(first, first + CELLS_PER_PAGE)) continue;
    CHECK(msync(cell(first), PAGE, MS_INVALIDATE) != 0);  // Refused for locked pages alone.
    wanted += PAGE;
  }
  CHECK_EQ(locked_bytes(), wanted);
}

static void check_registrations(void) {
  for (int first = 0; first < CELLS; first += CELLS_PER_PAGE) {
    bool page_is_pinned = false;
    for (int at = first; at < first + CELLS_PER_PAGE; at++) {
      const struct sim_allocation found = sim()->query(cell(at));
      if (found.kind != SIM_PINNED) {
        CHECK(exclusive_pages || !is_wanted(at, at + 1));
        continue;
      }
      page_is_pinned = true;
      const int reach = exclusive_pages ? CELLS_PER_PAGE - 1 : 0;
      CHECK(
          is_wanted(cell_of(found.base) - reach, cell_of((char*)found.base + found.size) + reach));
    }
    CHECK(page_is_pinned || !is_wanted(first, first + CELLS_PER_PAGE));
  }
}

// A real driver may round a registration to pages, so what it lets go is checked between rounds.
static void check_real_registrations(void) {
  for (int at = 0; at < CELLS; at++)
    if (is_wanted(at, at + 1) && !exclusive_pages) CHECK(is_pinned(cell(at), 1));
  for (int first = 0; first < CELLS; first += CELLS_PER_PAGE) {
    bool page_is_pinned = false;
    for (int at = first; at < first + CELLS_PER_PAGE; at++) {
      page_is_pinned |= is_pinned(cell(at), 1);
      if (pin_count == 0 && !is_wanted(first, first + CELLS_PER_PAGE)) CHECK(is_unpinned(cell(at)));
    }
    CHECK(page_is_pinned || !is_wanted(first, first + CELLS_PER_PAGE));
  }
}

static void check_model(void) {
  if (on_mlock()) {
    check_locks();
  } else if (on_real_gpu()) {
    check_real_registrations();
  } else {
    check_registrations();
  }
  const int at = below(CELLS);
  if (!any_pin_in(at, at + 1)) return;
  const ompmem_pointer_info info = query(cell(at));
  CHECK_EQ(info.kind, OMPMEM_KIND_PINNED);
  CHECK((char*)info.base <= cell(at) && cell(at) < (char*)info.base + info.size);
}

static void pin_one(void) {
  struct pin pin = {below(CELLS), 0};
  pin.end = pin.begin + 1 + below(below(2) ? 3 : 16);
  if (pin.end > CELLS) pin.end = CELLS;
  if (pin_count > 0 && below(5) == 0) pin = pins[below(pin_count)];

  void* mapped = NULL;
  if (ompmem_pin(cell(pin.begin), size_of(pin), &mapped) == OMPMEM_SUCCESS) {
    for (int at = pin.begin; at < pin.end; at++) {
      // HSA may have two addresses there, and tells only the first.
      if (on_hsa() && FOREIGN_BEGIN <= at && at < FOREIGN_END) continue;
      CHECK(address_on_device(cell(at)) == (char*)mapped + (cell(at) - cell(pin.begin)));
    }
  } else {
    if (!strstr(ompmem_last_error(), "one piece")) FAIL("%s", ompmem_last_error());
    CHECK(exclusive_pages || on_hsa() || !cuda_device_attribute(KEEPS_HOST_ADDRESSES, 0));
    check_model();
    SUCCEEDS(ompmem_pin(cell(pin.begin), size_of(pin), NULL));
  }
  pins[pin_count++] = pin;
  check_model();
}

static void unpin_one(void) {
  struct pin* pin = &pins[below(pin_count)];
  SUCCEEDS(ompmem_unpin(cell(pin->begin), size_of(*pin)));
  *pin = pins[--pin_count];
  check_model();
}

static bool cuda_refuses_to_share_a_page(void) {
  char* page = map_pages(1);
  pin_directly(page, PAGE / 2);
  const int error =
      CUDA_CALL(cuMemHostRegister_v2, (void*, size_t, unsigned), page + PAGE / 2, PAGE / 2, 0);
  if (error == 0) CHECK_EQ(CUDA_CALL(cuMemHostUnregister, (void*), page + PAGE / 2), 0);
  CHECK_EQ(CUDA_CALL(cuMemHostUnregister, (void*), page), 0);
  return error != 0;
}

int main(void) {
  exclusive_pages = !on_mlock() && !on_hsa() && cuda_refuses_to_share_a_page();
  char limit[32];
  snprintf(limit, sizeof limit, "%zu", PAGES * PAGE);
  CHECK_EQ(setenv("OMPMEM_PINNED_LIMIT", limit, 1), 0);
  arena = map_pages(PAGES);
  char* spare = map_pages(PAGES + 1);
  pin_directly(cell(FOREIGN_BEGIN), cell(FOREIGN_END) - cell(FOREIGN_BEGIN));
  const size_t foreign = on_real_gpu() ? 0 : pinned_bytes();

  // On a real AMD GPU an unpinned page looks pinned, so later rounds could not fail.
  const int rounds = on_real_gpu() && on_hsa() && hsa_has_svm() ? 2 : ROUNDS;
  for (int round = 0; round < rounds; round++) {
    for (int step = 0; step < STEPS; step++)
      (below(MOST_PINS) >= pin_count ? pin_one : unpin_one)();
    while (pin_count > 0) unpin_one();
    CHECK(pinned_total_is(foreign));
    FAILS(ompmem_pin(spare, PAGES * PAGE + 1, NULL), OUT_OF_MEMORY, "OMPMEM_PINNED_LIMIT");
    SUCCEEDS(ompmem_pin(spare, PAGES * PAGE, NULL));
    SUCCEEDS(ompmem_unpin(spare, PAGES * PAGE));
  }
  return 0;
}
